"""Batch folders for tests, and the commands that take them."""

import io
import json
import zipfile
from pathlib import Path

from django.conf import settings

from tests.commands import manage
from tests.pictures import picture

TWICE_A_DAY = 'timezone = "Asia/Shanghai"\ntimes = ["09:30", "19:30"]\n'
PAIRS = f'{TWICE_A_DAY}[folders]\nen = "en"\nzh = "zh-CN"\n[rules]\nlanguages = ["en", "zh-CN"]\n'


def write_post(folder, name, body=None, **front):
    path = folder / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    front = {"title": f"Title of {name}"} | front
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front.items()]
    text = f"The words of {name}." if body is None else body
    path.write_text("\n".join(["---", *lines, "---", text, ""]), encoding="utf-8")


def write_batch(folder, posts=3, config=TWICE_A_DAY, id="spring"):
    """A folder of post-1, post-2 and so on. The first has a cover and a private source."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "batch.toml").write_text(f'id = "{id}"\n{config}', encoding="utf-8")
    for number in range(2, posts + 1):
        write_post(folder, f"post-{number}")
    if posts:
        (folder / "cover.png").write_bytes(picture())
        (folder / "notes.txt").write_text("Private notes.")
        cover = {"cover": "cover.png", "cover_alt": "A ramp", "cover_prompt": "Draw a ramp"}
        write_post(folder, "post-1", sources=["notes.txt"], **cover)
    return folder


def write_pairs(folder, names=("a", "b"), config=PAIRS):
    write_batch(folder, 0, config)
    for name in names:
        write_post(folder, f"en/{name}")
        write_post(folder, f"zh/{name}")
    return folder


def seal(folder, *flags):
    ran = manage("seal_batch", folder, "--json", *flags)
    assert ran.code == 0, ran.json["errors"]
    return folder


def load(folder, *flags):
    """Import a sealed folder, and return the command's JSON."""
    ran = manage("import_batch", folder, "--json", *flags)
    assert ran.code == 0, ran.json["errors"]
    return ran.json


def rows(batch="spring"):
    return {row["slug"]: row for row in manage("batch_report", batch, "--json").json["articles"]}


def places(problems):
    return sorted({(problem["file"], problem["field"]) for problem in problems})


def zipped(folder):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return output.getvalue()


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def stored_files():
    return files_in(settings.DATA_DIR / "storage")
