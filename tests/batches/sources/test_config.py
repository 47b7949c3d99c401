from datetime import time

import pytest

from batches.sources import read_folder
from tests.batches.sources.conftest import errors, post


def test_only_the_id_is_required(read, settings):
    settings.TIME_ZONE = "Asia/Taipei"
    folder = read({"a.md": post()})
    config = folder.config
    assert (config.id, config.timezone, config.times, config.announce) == (
        "b",
        "Asia/Taipei",
        (),
        None,
    )
    assert folder.problems == []


def test_it_may_be_saved_and_typed_as_on_windows(read):
    text = (
        "\ufeffid = 2027\ntimezone = 'asia/shanghai'\ntimes = ['7:30 pm', 09:30:00]\n"
        "assets = './static/'\n[folders]\n'posts\\en' = 'zh_cn'\n"
    )
    folder = read({"batch.toml": text.replace("\n", "\r\n"), "posts/en/a.md": post()})
    config = folder.config
    assert (config.id, config.timezone, config.assets) == ("2027", "Asia/Shanghai", ("static",))
    assert (config.times, config.folders) == ((time(9, 30), time(19, 30)), {"posts/en": "zh-CN"})
    assert folder.problems == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timzone = 'UTC'", "timzone: line 2: unknown key. Did you mean “timezone”?"),
        ("[rules]\nminwords = 3", "rules.minwords: line 3: unknown key. Did you mean “min_words”?"),
        ("count = 3", "count: line 2: unknown key here: it belongs under [rules]"),
        ("[rules]\ntimes = ['09:30']", "rules.times: line 3: this key belongs at the top"),
        ("[folders]\nannounce = false", "folders.announce: line 3: this key belongs at the top"),
        ("[folders]\ntimezone = 'UTC'", "folders: line 2: `timezone` belongs at the top"),
        ("id = 'c'", "file: line 2: this is not valid TOML (a key is repeated)"),
        ("timezone = “UTC”", "file: line 2: this is not valid TOML"),
        ("timezone = 'CST'", "timezone: line 2: expected a zone's name"),
        ("times = ['25:00']", "times: line 2: expected a time of day"),
        ("times = ['09:30', '9:30']", "times: line 2: a time is repeated"),
        ("times = []", "times: line 2: name a time"),
        ("announce = 'maybe'", "announce: line 2: expected true or false, saw “maybe”"),
        ("[rules]\ncount = 1.5", "rules.count: line 3: expected a whole number, saw “1.5”"),
        ("[rules]\ncount = -1", "rules.count: line 3: Input should be greater than or equal to 0"),
        ("[rules]\ncount = true", "rules.count: line 3: expected a number"),
        ("assets = ['../static']", "assets: line 2: expected a path inside the batch folder"),
        ("[folders]\n'/etc' = 'en'", "folders./etc: line 3: expected a path inside"),
        ("[folders]\nposts = 'en'", "folders: there is no folder posts in "),
        ("[folders]\n'.' = 'English'", "folders..: line 3: expected a language tag"),
        ("old_url = '/:yaer/:slug'", "old_url: line 2: “yaer” is not one of :year"),
        ("[old_url]\nposts = '/:slug'", "old_url: posts is not one of [folders]"),
    ],
)
def test_each_fault_is_named_with_its_file_and_cause(read, text, message):
    [error] = errors(read({"a.md": post()}, text))
    assert error.startswith(f"batch.toml: {message}")


@pytest.mark.parametrize("text", ["", "id = 'editor:1'", "id = ''", "id = '../a'"])
def test_an_id_is_required_and_plain(read, text):
    [error] = errors(read({"batch.toml": text, "a.md": post()}))
    assert error.startswith("batch.toml: id: ")


def test_faults_of_the_settings_and_of_the_posts_come_together(read):
    folder = read({"a.md": post("draft: maybe"), "b.md": b"\xff"}, "colour = 1\ntimezone = 'X'")
    assert [(problem.file, problem.field) for problem in folder.problems] == [
        ("batch.toml", "timezone"),
        ("batch.toml", "colour"),
        ("b.md", "file"),
        ("a.md", "draft"),
    ]


def test_a_folder_without_one_is_named_by_its_resolved_path(tmp_path):
    [error] = errors(read_folder(tmp_path / "x" / ".."))
    assert f"there is none in {tmp_path}." in error


@pytest.mark.parametrize("name", ["batch.toml.txt", "batch.toml.toml"])
def test_one_under_another_name_is_pointed_out(tmp_path, name):
    (tmp_path / name).write_text('id = "b"')
    [error] = errors(read_folder(tmp_path))
    assert f"Rename {name} to batch.toml." in error
