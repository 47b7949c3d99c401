import re

import pytest
from django.core.exceptions import ImproperlyConfigured

from deploy.environment import Environment
from tests.processes import ROOT

env = Environment()


@pytest.mark.parametrize(
    ("kind", "typed", "meant"),
    [
        ("int", " 30 ", 30),
        ("int", "", "default"),
        ("float", "0.5", 0.5),
        ("bool", "Yes", True),
        ("bool", "off", False),
        ("bool", "", "default"),
        ("str", "$ecret", "$ecret"),
        ("str", " ", "default"),
        ("list", "a, b c,", ["a", "b", "c"]),
        ("list", "", []),
    ],
)
def test_a_value_is_read_as_it_was_meant(monkeypatch, kind, typed, meant):
    monkeypatch.setenv("A_SETTING", typed)
    assert getattr(env, kind)("A_SETTING", default="default") == meant


@pytest.mark.parametrize(
    ("kind", "typed"),
    [("bool", "ture"), ("int", "10s"), ("int", "1.5"), ("int", "-1"), ("float", "nan")],
)
def test_a_slip_is_refused_by_name(monkeypatch, kind, typed):
    monkeypatch.setenv("A_SETTING", typed)
    with pytest.raises(ImproperlyConfigured, match=f"A_SETTING: expected .* saw '{typed}'"):
        getattr(env, kind)("A_SETTING", default=0)


def test_a_file_from_any_editor_is_read_and_the_environment_wins(monkeypatch, tmp_path):
    monkeypatch.setattr(Environment, "ENVIRON", found := {"KEPT": "mine"})
    text = "\ufeffA = 'My blog' \r\n\r\n  # note\r\nexport B=a#b\r\nKEPT=theirs"
    (path := tmp_path / "env").write_bytes(text.encode())
    env.load(path)
    assert found == {"A": "My blog", "B": "a#b", "KEPT": "mine"}


@pytest.mark.parametrize(
    ("saved", "said"),
    [(b"\nSECRET_KEY: sesame", "line 2: expected NAME=value.$"), ("A=1".encode("utf-16"), "UTF-8")],
)
def test_a_file_that_cannot_be_read_is_refused_and_not_quoted(tmp_path, saved, said):
    (path := tmp_path / "env").write_bytes(saved)
    with pytest.raises(ImproperlyConfigured, match=said):
        env.load(path)


def test_the_reference_lists_exactly_the_settings_that_are_read():
    reads = re.compile(
        r'(?:\benv(?:\.\w+)?\(|\bsecret\(|os\.environ\.get\(|getenv\()\s*"([A-Z_\d]+)"'
    )
    packages = ("blog", "batches", "publishing", "deploy")
    sources = (path.read_text() for name in packages for path in (ROOT / name).rglob("*.py"))
    read = {name for source in sources for name in reads.findall(source)}
    reference = (ROOT / "docs/settings.md").read_text()
    assert set(re.findall(r"^\| `([A-Z_\d]+)` \|", reference, re.MULTILINE)) == read
    example = (ROOT / "deploy/env.example").read_text()
    assert set(re.findall(r"^#?(\w+)=", example, re.MULTILINE)) <= read
