import pytest

from tests.batches.folders import write_batch


@pytest.fixture
def folder(tmp_path):
    """Three posts for two slots a day, not yet sealed."""
    return write_batch(tmp_path / "batch")
