import codecs
import json

import pytest
from django.db import OperationalError, connection

from tests.blog.api.callers import write


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", b'{"title": "\\ud800"}', b'{"version": NaN}', b"[" * 100_000],
    ids=["cut short", "not UTF-8", "half a surrogate pair", "NaN", "bottomless"],
)
def test_unreadable_json_is_400_with_its_cause(author, body):
    answer = author.post("articles", body)
    assert (answer.status_code, answer.json()["error"]) == (400, "unreadable")
    assert "line 1" in answer.json()["detail"]


@pytest.mark.parametrize("body", [b"", b"[]", b"null", b'"text"'])
def test_a_body_must_be_an_object(author, body):
    answer = author.post("articles", body)
    assert (answer.status_code, answer.json()["detail"]) == (422, "Expected a JSON object.")


def test_json_as_windows_saves_it_is_read(author):
    text = json.dumps(write(title="你好", body="a\r\nb"), ensure_ascii=False)
    assert author.post("articles", codecs.BOM_UTF8 + text.encode()).json()["body"] == "a\nb"


def test_a_request_past_the_limit_is_413(author, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    answer = author.create(body="x" * 1000)
    assert (answer.status_code, answer.json()["error"]) == (413, "too_large")


@pytest.mark.parametrize("path", ["nothing", "articles/7", "articles/7/publish"])
def test_an_unknown_address_is_404_in_json(author, path):
    answer = author.post(path, {})
    assert (answer.status_code, answer.json()["error"]) == (404, "not_found")


@pytest.mark.parametrize(("kind", "status"), [(OperationalError, 503), (RuntimeError, 500)])
def test_a_failure_names_its_layer_and_quotes_nothing(author, caplog, kind, status):
    def fail(*statement):
        raise kind("host db.internal, title Unpublished")

    with connection.execute_wrapper(fail):
        answer = author.create()
    assert answer.status_code == status
    assert kind.__name__ in answer.json()["detail"]
    assert "db.internal" not in answer.text + caplog.text
