import pytest


@pytest.fixture(autouse=True)
def _on_the_injected_clock(db, time):
    pass
