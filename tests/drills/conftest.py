import pytest

from tests.drills.size import FULL


@pytest.fixture
def tell(request, capsys):
    """Shows what a full drill went through, so that a pass can be told from an idle run."""

    def tell(**figures):
        if FULL:
            with capsys.disabled():
                facts = " ".join(f"{name}={value}" for name, value in figures.items())
                print(f"\n{request.node.name}: {facts}")  # noqa: T201

    return tell
