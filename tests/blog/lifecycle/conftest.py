import pytest

from tests.factories import AUTHOR, EDITOR, person


@pytest.fixture(autouse=True)
def _on_the_injected_clock(db, time):
    pass


@pytest.fixture
def author():
    return person(AUTHOR)


@pytest.fixture
def editor():
    return person(EDITOR)
