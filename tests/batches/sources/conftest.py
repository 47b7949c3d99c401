import itertools

import pytest

from batches.sources import read_folder


@pytest.fixture
def read(tmp_path):
    """Writes a folder from {path: text or bytes}, and reads it."""
    numbers = itertools.count()

    def write_and_read(files, config=""):
        root = tmp_path / f"batch{next(numbers)}"
        for name, data in ({"batch.toml": f'id = "b"\n{config}'} | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_folder(root)

    return write_and_read


def post(matter="", body="Words."):
    return f"---\ntitle: A post\ndate: 2027-01-02\n{matter}\n---\n{body}"


def errors(folder):
    return [str(problem) for problem in folder.problems if not problem.warning]


def warnings(folder):
    return [str(problem) for problem in folder.problems if problem.warning]


def content(folder, file="a.md"):
    return next(post.content for post in folder.posts if post.file == file)
