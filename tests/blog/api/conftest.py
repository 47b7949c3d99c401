import pytest

from tests.blog.api.callers import Caller
from tests.factories import AUTHOR, EDITOR


@pytest.fixture
def author(db):
    return Caller(AUTHOR)


@pytest.fixture
def editor(db):
    return Caller(EDITOR)
