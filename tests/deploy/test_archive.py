import json
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from blog.errors import Refused
from deploy.backups.archive import Manifest, Table, Writer, verified
from tests.commands import manage

ROWS = "database/notes.jsonl"


@pytest.fixture
def path(tmp_path):
    with ZipFile(tmp_path / "site.zip", "w") as file:
        writer = Writer(file)
        writer.add(ROWS, [b'["one"]\n'])
        writer.add("storage/media/picture", [b"pixels"])
        facts = {"taken_at": datetime(2027, 1, 4, tzinfo=UTC), "database": "sqlite"}
        tables = {"notes": Table(columns=["text"], rows=1)}
        writer.finish(
            Manifest(**facts, public_key="", migrations=[], tables=tables, members=writer.hashes)
        )
    return tmp_path / "site.zip"


def contents(path):
    with verified(path) as archive:
        return archive.manifest, [archive.open(name).read() for name in archive.manifest.members]


def repack(path, change):
    with ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(members, manifest)
    with ZipFile(path, "w") as file:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            file.writestr(name, data)


def test_damage_to_any_byte_is_refused_or_changes_nothing(path):
    whole, expected = path.read_bytes(), contents(path)
    refused = 0
    for place, byte in enumerate(whole):
        path.write_bytes(whole[:place] + bytes([byte ^ 0x5A]) + whole[place + 1 :])
        try:
            assert contents(path) == expected
        except Refused:
            refused += 1
    assert refused > len(whole) / 2


def outside(members, manifest):
    members["storage/../key"] = members["storage/media/picture"]
    manifest["members"]["storage/../key"] = manifest["members"]["storage/media/picture"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members, _: members.update({ROWS: b"[]"}), f"expected {ROWS} to have SHA-256"),
        (lambda members, _: members.pop("storage/media/picture"), "picture is missing"),
        (lambda _, manifest: manifest["members"].pop(ROWS), f"{ROWS} is missing"),
        (lambda _, manifest: manifest.clear(), "manifest.json is missing or unreadable"),
        (lambda _, manifest: manifest.update(presstime_backup=2), "Use a later release"),
        (lambda _, manifest: manifest.update(migrations=[["blog", "9"]]), "lacks: blog.9"),
        (outside, "not a name inside the archive"),
    ],
)
def test_a_bad_archive_is_refused_before_the_database_is_opened(path, change, message):
    repack(path, change)
    ran = manage("restore", path, "--overwrite")
    assert ran.code == 3
    assert message in ran.err


def test_a_cut_or_missing_file_is_refused(path):
    assert manage("restore", path, "--dry-run", "--json").json["result"] == "verified"
    path.write_bytes(path.read_bytes()[:-30])
    assert "not a whole Presstime backup" in manage("restore", path).err
    path.unlink()
    assert f"no file at {path}" in manage("restore", path).err
