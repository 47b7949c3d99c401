from collections import Counter, defaultdict

import pytest

from tests.drills.size import FULL, SEED

_figures = defaultdict(Counter)


@pytest.fixture
def tell(request):
    """Adds to the figures of this drill, by which a pass can be told from an idle run."""
    return lambda **figures: _figures[request.node.originalname].update(figures)


def pytest_terminal_summary(terminalreporter):
    if FULL and _figures:
        terminalreporter.section(f"drills, seed {SEED}")
        for drill, figures in _figures.items():
            facts = " ".join(f"{name}={value}" for name, value in figures.items())
            terminalreporter.line(f"{drill}: {facts}")
