"""Runs Git and the deploy command: with no shell, a time limit, and none of the site's secrets."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings

from blog.errors import SystemFailure

_WITHHELD = {
    *("SECRET_KEY", "SIGNING_KEY", "DATABASE_URL", "CACHE_URL", "STORAGE_URL", "EMAIL_URL"),
    *("SECRET_KEY_FALLBACKS", "WEBHOOK_SECRET", "WEBHOOK_URLS", "METRICS_TOKEN", "MIRROR_GIT_URL"),
    *("PURGE_URL", "PURGE_HEADERS", "PURGE_BODY", "ALERT_WEBHOOK_URL", "PING_URL"),
    # A caller's own repository, as when Presstime runs from a Git hook.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"),
    *("GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"),
}
_SECONDS_BETWEEN_PULSES = 0.2


class TimedOut(SystemFailure):
    """The program was ended. What it was doing may have happened all the same."""


def run(
    label: str,
    arguments: Sequence[str],
    *,
    pulse: Callable[[], None],
    env: Mapping[str, str],
    cwd: Path | None = None,
    log: IO[bytes] | None = None,
    pass_fds: Sequence[int] = (),
) -> subprocess.CompletedProcess[bytes]:
    """Run a program to its end. If `pulse` raises, the program and its children are ended."""
    inherited = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
    try:
        process = subprocess.Popen(
            arguments,
            env=inherited | dict(env),
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            stdout=log or subprocess.PIPE,
            stderr=log or subprocess.PIPE,
            cwd=cwd,
            pass_fds=pass_fds,
        )
    except OSError as error:
        raise SystemFailure(f"{label}: the program did not start ({error.strerror})") from None
    deadline = time.monotonic() + settings.MIRROR_TIMEOUT
    with process:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    out, err = process.communicate(timeout=_SECONDS_BETWEEN_PULSES)
                    return subprocess.CompletedProcess(arguments, process.returncode, out, err)
                pulse()
                if _is_late(deadline):
                    raise TimedOut(f"{label}: no end within {settings.MIRROR_TIMEOUT} s")
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def _is_late(deadline: float) -> bool:
    return time.monotonic() >= deadline
