import pytest

from tests.commands import manage
from tests.publishing.mirror.peers import Host, Repository


@pytest.fixture
def host(db, settings, tmp_path):
    """The mirror is on, with a deploy command that copies to a static file server."""
    with Host(tmp_path) as running:
        settings.SITE_URL = settings.MIRROR_URL = running.url
        settings.MIRROR_DEPLOY_COMMAND = running.deploy
        settings.MIRROR_ENABLED, settings.MIRROR_CONFIRM_WAIT = True, 0
        yield running


@pytest.fixture
def repository(host, settings, tmp_path):
    """It also pushes to a bare repository."""
    settings.MIRROR_GIT_URL = str(tmp_path / "site.git")
    return Repository(tmp_path / "site.git")


def mirror(*flags, result="confirmed"):
    ran = manage("mirror", "--json", *flags)
    assert ran.json["result"] == result, ran.out
    assert ran.code == {"failed": 1, "waiting": 1, "stopped": 3}.get(result, 0)
    return ran.json
