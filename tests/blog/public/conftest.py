import pytest

from tests.blog.public.reader import Reader


@pytest.fixture
def reader(db, time):
    return Reader()
