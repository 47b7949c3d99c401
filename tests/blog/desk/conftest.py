import pytest

from tests.blog.desk.visitors import Visitor
from tests.factories import AUTHOR, EDITOR


@pytest.fixture
def editor(db, time):
    return Visitor(EDITOR, username="editor")


@pytest.fixture
def author(db, time):
    return Visitor(AUTHOR, username="author")
