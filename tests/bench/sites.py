"""Scratch sites, each with its own database, and timing what runs on them."""

import os
import re
import shutil
import statistics
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg

from tests.processes import ROOT, free_port, listening, need, wait_until

WORKERS, THREADS = 2, 4


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str = ""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"

    @classmethod
    def median(cls, costs):
        return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def sql(statement):
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as server:
        server.execute(statement)


class Site:
    """A Django project in `folder`, whose database and files can be saved and put back."""

    def __init__(self, folder, *, project, settings, python=sys.executable, sqlite=False):
        self.data, self.project, self.python, self.sqlite = folder / "data", project, python, sqlite
        self.name = folder.name
        self.data.mkdir(parents=True)
        url = f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{self.name}"
        self.env = os.environ | {
            "DJANGO_SETTINGS_MODULE": settings,
            "PYTHONPATH": f"{project}:{ROOT}",
            # As installed: compiled once, and not by every process.
            "PYTHONDONTWRITEBYTECODE": "",
            "DATA_DIR": str(self.data),
            "DATABASE_URL": "" if sqlite else url,
        }
        if not sqlite:
            sql(f"CREATE DATABASE {self.name}")

    def run(self, *args):
        """The wall time and peak memory of one whole process."""
        command = [sys.executable, "-IS", Path(__file__).with_name("timed.py"), self.python, *args]
        ran = subprocess.run(
            list(map(str, command)), env=self.env, cwd=self.data, capture_output=True, text=True
        )
        if ran.returncode:
            raise SystemExit(f"{self.name}: {args} exited {ran.returncode}\n{ran.stderr[-3000:]}")
        output, _, figures = ran.stdout.rstrip().rpartition("\n")
        return Cost(*map(float, figures.split()), output.strip())

    def manage(self, *args):
        return self.run(self.project / "manage.py", *args)

    def count_live(self):
        count = f"print({self.live_articles}.count())"
        return int(self.manage("shell", "-c", count).output.splitlines()[-1])

    def settle(self):
        """Do now what PostgreSQL would do by itself, and not in the middle of a measurement."""
        if not self.sqlite:
            with psycopg.connect(self.env["DATABASE_URL"], autocommit=True) as database:
                database.execute("VACUUM ANALYZE")
                database.execute("CHECKPOINT")
        os.sync()

    def save(self):
        shutil.copytree(self.data, self.data.with_name("saved"))
        if not self.sqlite:
            sql(f"CREATE DATABASE {self.name}_saved TEMPLATE {self.name}")

    def put_back(self):
        shutil.rmtree(self.data)
        shutil.copytree(self.data.with_name("saved"), self.data)
        if not self.sqlite:
            sql(f"DROP DATABASE {self.name}")
            sql(f"CREATE DATABASE {self.name} TEMPLATE {self.name}_saved")
        self.settle()

    def server_command(self, port):
        return [
            *("-m", "granian", "--interface", "wsgi", "--http", "1", "--no-ws", "--port", port),
            *("--workers", WORKERS, "--blocking-threads", THREADS, "wsgi:application"),
        ]

    @contextmanager
    def serving(self, **env):
        port, quiet = free_port(), subprocess.DEVNULL
        command = [self.python, *map(str, self.server_command(port))]
        server = subprocess.Popen(
            command, env=self.env | env, cwd=self.data, stdout=quiet, stderr=quiet
        )
        try:
            wait_until(lambda: listening(port), f"{self.name}'s web server")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()


class Presstime(Site):
    live_articles = "Publication.objects.public()"

    def __init__(self, folder, sqlite):
        super().__init__(folder, project=ROOT, settings="deploy.settings", sqlite=sqlite)
        self.label = "SQLite" if sqlite else "PostgreSQL"
        self.title = f"Presstime, {self.label}"
        self.manage("migrate")

    def server_command(self, port):
        return [ROOT / "manage.py", "serve", "--port", port, "--workers", WORKERS]


def throughputs(urls, seconds):
    """Requests a second for each, after a warm-up: the median of five turns."""

    def run(url, duration):
        command = [need("wrk"), "-t1", "-c8", f"-d{duration}s", url]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        if "Non-2xx" in said or "Socket errors" in said:
            raise SystemExit(f"{url} did not answer every request:\n{said}")
        return float(re.search(r"Requests/sec:\s+([\d.]+)", said)[1])

    for url in urls:
        size_of(url)
        run(url, 1)
    turns = [[run(url, seconds) for url in urls] for _ in range(5)]
    return [statistics.median(rates) for rates in zip(*turns, strict=True)]


def size_of(url):
    return len(httpx.get(url, timeout=60, trust_env=False).raise_for_status().content)


def latency(url, holding, cookies):
    """Milliseconds for one request at a time, the median of 41 after a warm-up."""
    with httpx.Client(cookies=cookies, timeout=300, trust_env=False) as client:
        answers = [client.get(url).raise_for_status() for _ in range(51)][10:]
    if holding not in answers[0].text:
        raise SystemExit(f"{url} does not show “{holding}”")
    return statistics.median(answer.elapsed.total_seconds() for answer in answers) * 1000
