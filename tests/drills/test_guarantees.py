"""docs/guarantees.md stands on tests that exist."""

import re

from tests.processes import ROOT

PAGE = ROOT / "docs" / "guarantees.md"
NAMED = re.compile(r"`(test_\w+)`")


def test_every_test_that_the_page_names_exists():
    sources = (path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    defined = {
        name for source in sources for name in re.findall(r"(?m)^ *def (test_\w+)\(", source)
    }
    assert set(NAMED.findall(PAGE.read_text())) - defined == set()


def test_every_guarantee_has_its_limits_and_a_test():
    _opening, *guarantees, _drills = PAGE.read_text().split("\n## ")
    assert guarantees
    for text in guarantees:
        assert "**Limits.**" in text, text
        assert NAMED.search(text), text
