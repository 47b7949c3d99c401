"""The mirror's Git remote. A claim moves a ref there, and a push succeeds only while it stands."""

import re
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

from django.conf import settings

from blog import clock
from blog.errors import SystemFailure
from publishing.mirror import artifacts, configuration, programs
from publishing.mirror.lease import Lease
from publishing.mirror.manifest import Manifest

_TRAILER = "Presstime-Artifact"
_CLAIM_TRIES = 3
_CHATTER = ("To ", "hint:", "error: failed to push some refs")
_CONFIG = {
    # The commit holds the artifact's bytes, whatever this account's Git would do to them.
    "core.autocrlf": "false",
    "core.attributesFile": "/dev/null",
    "core.hooksPath": "/dev/null",
    "i18n.commitEncoding": "UTF-8",
    "gc.autoDetach": "false",
}


class Remote:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._folder = configuration.folder() / "repository.git"
        self._branch = f"refs/heads/{settings.MIRROR_GIT_BRANCH}"
        self._fence = f"refs/presstime/{settings.MIRROR_GIT_BRANCH}"
        self.token = ""

    def claim(self) -> None:
        """Move the fence, after which no push of an earlier worker can succeed."""
        if not (self._folder / "objects").is_dir():
            self._git("init", "--quiet", "--bare")
        for tries_left in reversed(range(_CLAIM_TRIES)):
            seen = self._read(self._fence)
            # In this order: a worker that claims after this line moves the fence after the read.
            self._lease.renew()
            try:
                self._push(seen, {})
            except SystemFailure:
                if not tries_left or self._read(self._fence) == seen:
                    raise
            else:
                return

    def tip(self) -> str:
        """The branch's commit on the remote; empty where there is no such branch."""
        return self._read(self._branch)

    def is_own(self, commit: str) -> bool:
        self._fetch(commit)
        return f"\n{_TRAILER}: " in self._git("cat-file", "commit", commit)

    def commit(self, listed: Manifest, parent: str, at: datetime) -> str:
        """Commit an artifact, to the same id on any machine. The parent where nothing differs."""
        folder = artifacts.folder_of(listed.digest)
        with tempfile.TemporaryDirectory(dir=artifacts.root(), prefix=".index-") as scratch:
            env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_WORK_TREE": str(folder)}
            self._git("add", "--all", "--force", env=env, cwd=folder)
            expected = len(listed.files) + 1
            seen = self._git("ls-files", "-z", env=env, cwd=folder).count("\0")
            if seen != expected:
                raise SystemFailure(f"git add: expected {expected} files, saw {seen}")
            tree = self._git("write-tree", env=env)
        if parent:
            self._fetch(parent)
            if self._git("rev-parse", f"{parent}^{{tree}}") == tree:
                return parent
        message = (
            f"Mirror the site\n\nArticles: {len(listed.articles)}\n{_TRAILER}: {listed.digest}"
        )
        return self._commit_tree(tree, message, at, parent)

    def has(self, commit: str) -> bool:
        with suppress(SystemFailure):
            return self._git("cat-file", "-t", commit) == "commit"
        return False

    def push(self, commit: str, parent: str) -> None:
        self._push(self.token, {self._branch: (parent, commit)})
        # Housekeeping. Without the ref, the collector would take history that must be fetched anew.
        with suppress(SystemFailure):
            self._git("update-ref", "refs/heads/pushed", commit)
            self._git("gc", "--auto", "--quiet")

    def _push(self, fence: str, updates: Mapping[str, tuple[str, str]]) -> None:
        """Move these refs from old to new, all or none, if the fence is still at `fence`."""
        # The fence moves every time, because a server does not check a ref that stays as it is.
        note = f"Generation {self._lease.generation}\n\n{secrets.token_hex(16)}"
        token = self._commit_tree(self._git("mktree"), note, clock.now(), "")
        moves = {self._fence: (fence, token), **updates}
        self._git(
            *("push", "--atomic", "--no-follow-tags", "--no-signed"),
            *(f"--force-with-lease={ref}:{old}" for ref, (old, _new) in moves.items()),
            "mirror",
            *(f"{new}:{ref}" for ref, (_old, new) in moves.items()),
        )
        self.token = token

    def _read(self, ref: str) -> str:
        lines = (line.split("\t") for line in self._git("ls-remote", "mirror", ref).splitlines())
        return next((commit for commit, name in lines if name == ref), "")

    def _fetch(self, commit: str) -> None:
        if not self.has(commit):
            quietly = ("--quiet", "--no-tags", "--no-write-fetch-head")
            self._git("fetch", *quietly, "mirror", self._branch)

    def _commit_tree(self, tree: str, message: str, at: datetime, parent: str) -> str:
        who = {
            "NAME": "Presstime",
            "EMAIL": settings.MIRROR_GIT_EMAIL,
            "DATE": f"{int(at.timestamp())} +0000",
        }
        env = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
        parents = ["-p", parent] if parent else []
        return self._git("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, env=env)

    def _git(
        self, *arguments: str, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> str:
        # The address goes by the environment, which keeps its credentials out of files.
        config = _CONFIG | {"remote.mirror.url": settings.MIRROR_GIT_URL}
        base = {
            "GIT_DIR": str(self._folder),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_CONFIG_COUNT": str(len(config)),
            "LC_ALL": "C",
        }
        for number, (key, value) in enumerate(config.items()):
            base |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        label = f"git {arguments[0]}"
        done = programs.run(
            label, ["git", *arguments], pulse=self._lease.keep, env={**base, **(env or {})}, cwd=cwd
        )
        if done.returncode:
            reason = _reason(done.stderr.decode(errors="replace"))
            raise SystemFailure(f"{label}: expected exit code 0, saw {done.returncode}: {reason}")
        return done.stdout.decode(errors="replace").strip()


def _reason(stderr: str) -> str:
    """What Git said, without the remote's address or any part of its credentials."""
    text = stderr.replace(settings.MIRROR_GIT_URL, "<remote>")
    text = re.sub(r"[a-z+]{1,20}://[^\s']+", "<remote>", text)
    if login := re.search(r"://(.*)@", settings.MIRROR_GIT_URL):
        parts = {spelling for part in login[1].split(":") for spelling in (part, unquote(part))}
        for part in sorted(parts - {"", "git"}, key=len, reverse=True):
            text = text.replace(part, "***")
    text = re.sub(r"! (\[[a-z ]+\]) +\w+ ->", r"\1", text)
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "; ".join(line for line in lines if line and not line.startswith(_CHATTER))[:400]
