import pytest


@pytest.fixture(autouse=True)
def _on_the_injected_clock(db, time):
    """It starts at 20:00 on Monday 4 January in Hong Kong, the evening before the first day."""
