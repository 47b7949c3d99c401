"""What Presstime is measured beside. Each is its maker's project template plus the files here."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import comrak

from tests.bench import texts
from tests.bench.sites import Site
from tests.processes import ROOT

HERE = Path(__file__).parent
WAGTAIL = ROOT / ".venv" / "wagtail" / "bin"


class Wagtail(Site):
    title = "Wagtail, PostgreSQL"
    live_articles = "Article.objects.live()"


def floor(folder):
    """A new Django project with one view and one command, each of which makes one query."""
    project = _project(folder, "floor", sys.executable, "-m", "django", "startproject")
    return Site(folder, project=project, settings="bench_settings")


def wagtail(folder, count):
    """A new Wagtail site, on which `count` articles are due."""
    project = _project(folder, "wagtail_site", WAGTAIL / "wagtail", "start")
    site = Wagtail(folder, project=project, settings="bench_settings", python=WAGTAIL / "python")
    articles = [texts.article(number) for number in range(count)]
    rich = [fields | {"body": comrak.render_markdown(fields["body"])} for fields in articles]
    (folder / "articles.json").write_text(json.dumps(rich))
    for command in (["makemigrations"], ["migrate"], ["collectstatic"]):
        site.manage(*command)
    site.run(project / "schedule.py", folder / "articles.json")
    return site


def _project(folder, overlay, *starter):
    project = folder / "project"
    project.mkdir(parents=True)
    subprocess.run([*starter, "stock", project], check=True, capture_output=True)
    shutil.copytree(HERE / overlay, project, dirs_exist_ok=True)
    shutil.copy(HERE / "bench_database.py", project)
    shutil.copy(project / "stock" / "wsgi.py", project)
    return project
