"""Runs the owner's deploy command, one at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings

from blog import clock
from blog.errors import SystemFailure
from publishing.mirror import artifacts, configuration, programs
from publishing.mirror.errors import Busy
from publishing.mirror.lease import Lease
from publishing.mirror.models import Run


@contextmanager
def alone() -> Iterator[int]:
    """Lock out this machine's other deploys. A command that inherits the lock keeps it."""
    with (configuration.folder() / "deploy.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy("deploy: an earlier command is still running on this machine") from None
        try:
            yield lock.fileno()
        finally:
            # Closing would not do, where the command has left an ssh master behind.
            fcntl.flock(lock, fcntl.LOCK_UN)


@contextmanager
def _turn(until: datetime | None) -> Iterator[int]:
    """Raise unless every earlier command has ended, or has had its time."""
    if until and until > clock.now():
        latest = until.isoformat(timespec="seconds")
        raise Busy(f"deploy: an earlier command may be running until {latest}")
    try:
        with alone() as lock:
            yield lock
    except Busy:
        if until is None:
            raise
        # Its worker was killed or is suspended, so nothing but a person will end it.
        raise SystemFailure(
            "deploy: an earlier command has outlived its time limit; "
            "end the processes that hold DATA_DIR/mirror/deploy.lock"
        ) from None


def deploy(lease: Lease, run: Run) -> None:
    """Run the command on the run's artifact. It stays in doubt unless it is seen to fail."""
    with _turn(lease.mirror.deploying_until) as lock:
        now = clock.now()
        folder = artifacts.folder_of(run.artifact)
        if not folder.is_dir():
            raise artifacts.Damaged(f"artifact: {run.artifact} is not on this machine")
        _note(lease, run, doubt=True, until=now + timedelta(seconds=settings.MIRROR_TIMEOUT))
        values = {"dir": str(folder), "artifact": run.artifact, "commit": run.commit}
        try:
            code = _execute(lease, values, lock)
        except SystemFailure as failure:
            _note(lease, run, doubt=isinstance(failure, programs.TimedOut))
            raise
        _note(lease, run, doubt=code == 0)
    if code:
        log = "its output is in DATA_DIR/mirror/deploy.log"
        raise SystemFailure(f"deploy: expected exit code 0, saw {code}; {log}")


def _execute(lease: Lease, values: dict[str, str], lock: int) -> int:
    arguments = configuration.deploy_command()
    for name, value in values.items():
        arguments = [argument.replace(f"{{{name}}}", value) for argument in arguments]
    # Its output may quote credentials, so it goes to a private file and not to the log.
    with (configuration.folder() / "deploy.log").open("wb") as log:
        return programs.run(
            "deploy",
            arguments,
            pulse=lease.keep,
            env={f"PRESSTIME_{name.upper()}": value for name, value in values.items()},
            log=log,
            pass_fds=[lock],
        ).returncode


def _note(lease: Lease, run: Run, *, doubt: bool, until: datetime | None = None) -> None:
    with lease.fenced(deploying_until=until):
        run.deploy_in_doubt = doubt
        run.save(update_fields=["deploy_in_doubt"])
