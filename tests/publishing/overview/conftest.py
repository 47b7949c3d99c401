import pytest

from tests.factories import member
from tests.pages import signed_in


@pytest.fixture
def editor(db, time):
    return signed_in(member("Editors"))
