"""Real `manage.py` processes, and the programs that tests stand on."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pytest
from django.conf import settings
from django.db import connection

ROOT = Path(__file__).parent.parent


def need(program, path=None):
    """The program's path. Without it the test is skipped, or fails in CI."""
    if found := shutil.which(program, path=path):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=60):
    """Poll for something that another process does."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def database_url():
    db = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{db['NAME']}"
    login = f"{quote(db['USER'])}:{quote(db['PASSWORD'] or '')}"
    return f"postgres://{login}@{quote(db['HOST'], safe='')}:{db['PORT'] or 5432}/{db['NAME']}"


class Processes:
    """Starts processes with the site's real settings, and ends those that are left."""

    def __init__(self, data_dir):
        self.data_dir = data_dir
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.started:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.communicate()

    def python(self, *args, env=None, **options):
        """Start `python ARGS` in the site's environment, with `env` on top."""
        site = {
            "DJANGO_SETTINGS_MODULE": "deploy.settings",
            "PYTHONPATH": str(ROOT),
            # Where an image sets this, each process would compile the project anew.
            "PYTHONDONTWRITEBYTECODE": "",
            "DATA_DIR": str(self.data_dir),
            "DATABASE_URL": database_url(),
            "SECRET_KEY": settings.SECRET_KEY,
            "SIGNING_KEY": settings.SIGNING_KEY,
            "SITE_URL": settings.SITE_URL,
        }
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.data_dir}
        process = subprocess.Popen(
            [sys.executable, *map(str, args)],
            env=os.environ | site | (env or {}),
            text=True,
            start_new_session=True,
            **defaults | options,
        )
        self.started.append(process)
        return process

    def start(self, *args, **options):
        return self.python(ROOT / "manage.py", *args, **options)

    def run(self, *args, **options):
        process = self.start(*args, **options)
        stdout, stderr = process.communicate(timeout=180)
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def serve(self, port=None, env=None):
        """Start the production web server, and return its address."""
        port = port or free_port()
        with (self.data_dir / f"server-{port}.log").open("w") as log:
            self.start("serve", "--port", port, "--workers", 1, env=env, stdout=log, stderr=log)
        wait_until(lambda: listening(port), "the web server")
        return f"http://127.0.0.1:{port}"
