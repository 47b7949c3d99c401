import sys

import pytest

from tests.deploy import packaging


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    return packaging.repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    packaging.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, repository)
    (built,) = folder.iterdir()
    return built
