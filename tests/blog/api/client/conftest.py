import pytest

from blog.api.client import sending
from tests.blog.api.callers import Caller
from tests.blog.api.client.proxy import proxy_for
from tests.commands import manage
from tests.factories import EDITOR


class Laptop:
    """An editor's folder, and the two commands run in it."""

    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        self.post = folder / "post.md"
        self.handoff = folder / "post.md.presstime.json"

    def write(self, body="First words.", matter="title: Hello"):
        self.post.write_text(f"---\n{matter}\n---\n\n{body}\n", encoding="utf-8")

    def edit(self, old, new):
        text = self.post.read_text(encoding="utf-8")
        assert old in text
        self.post.write_text(text.replace(old, new), encoding="utf-8")

    def pull(self, *flags, slug="post"):
        return manage("pull", slug, "--site", self.site, *flags)

    def push(self, *flags):
        return manage("push", "post.md", "--site", self.site, *flags)


@pytest.fixture
def proxy(live_server):
    with proxy_for(live_server.url) as running:
        yield running


@pytest.fixture
def laptop(proxy, tmp_path, monkeypatch):
    folder = tmp_path / "posts"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PRESSTIME_TOKEN", Caller(EDITOR).token)
    monkeypatch.setattr(sending, "PAUSES", (0,))
    return Laptop(folder, proxy.url)
