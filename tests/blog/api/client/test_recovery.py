import json
import os
import signal
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from blog import lifecycle
from blog.api.client import handoff, sending
from blog.models import Article, Revision
from tests.blog.api.callers import Caller
from tests.blog.api.client.proxy import proxy_for
from tests.factories import EDITOR, SYSTEM, draft, seen
from tests.processes import free_port

pytestmark = pytest.mark.once


def before_sending(exchange, process):
    process.kill()


def after_the_commit(exchange, process):
    exchange.forward()
    process.kill()


def before_recording_the_reply(exchange, process):
    answer = exchange.forward()
    process.send_signal(signal.SIGSTOP)
    exchange.reply(*answer)
    process.kill()


@pytest.mark.parametrize("kill", [before_sending, after_the_commit, before_recording_the_reply])
@pytest.mark.parametrize(("request_", "version"), [("POST articles", 1), ("PUT", 2)])
def test_a_killed_push_is_recovered_as_one_write(laptop, proxy, processes, kill, request_, version):
    if version == 2:
        laptop.write("Earlier words.")
        laptop.push()
        proxy.log.clear()
    laptop.write()
    proxy.trap(request_, lambda exchange: kill(exchange, process))
    # Nothing listens there: push needs no database.
    no_database = {"DATABASE_URL": f"postgres://nobody@127.0.0.1:{free_port()}/none"}
    process = processes.start("push", laptop.post, "--site", laptop.site, env=no_database)
    output = process.communicate(timeout=120)
    assert process.returncode == -signal.SIGKILL, output

    [(_, sent)] = proxy.writes()
    assert json.loads(laptop.handoff.read_text())["attempt"]["body"] == json.loads(sent)
    assert Revision.objects.count() == version - (kill is before_sending)

    recovery = laptop.push("--json").json
    assert (recovery["result"], recovery["version"]) == ("recovered", version)
    assert Article.objects.values_list("body", "version").get() == ("First words.", version)
    assert [body for _, body in proxy.writes()] == [sent] * (1 + (kill is before_sending))
    assert laptop.push("--json").json["result"] == "unchanged"


def test_the_commands_leave_no_site_behind_on_an_authors_machine(laptop, processes):
    laptop.write()
    for command, data_dir in (["push", "post.md"], ""), (["pull", "hello"], "site"):
        nothing = {"DATA_DIR": data_dir, "DATABASE_URL": "", "SECRET_KEY": "", "SIGNING_KEY": ""}
        ran = processes.run(*command, "--site", laptop.site, env=nothing, cwd=laptop.folder)
        assert ran.returncode == 0, ran.stderr
    assert "First words." in (laptop.folder / "hello.md").read_text()
    assert [path for path in laptop.folder.iterdir() if path.is_dir()] == []


def interrupt(laptop, proxy):
    """Leave a write committed, with its result unknown to the client."""
    laptop.write()
    proxy.trap("POST articles", lambda exchange: exchange.forward())
    proxy.trap("GET writes", lambda exchange: exchange.reply(502, b"<h1>Bad Gateway</h1>"))
    ran = laptop.push()
    assert (ran.code, "not known whether the write was saved" in ran.err) == (1, True)
    proxy.log.clear()


def test_after_a_time_out_the_same_run_asks_for_the_result(laptop, proxy, monkeypatch):
    send = httpx.Client.request

    def impatient_with_writes(client, method, *args, **options):
        return send(client, method, *args, **options, timeout=60 if method == "GET" else 0.2)

    def answer_never(exchange):
        exchange.forward()
        exchange.rfile.read()

    monkeypatch.setattr(httpx.Client, "request", impatient_with_writes)
    monkeypatch.setattr(sending, "PAUSES", (0.2,) * 50)
    laptop.write()
    proxy.trap("POST articles", answer_never)
    assert laptop.push("--json").json["result"] == "created"
    assert any(line.startswith("GET writes") for line, _ in proxy.log)
    assert Revision.objects.count() == 1


def test_what_was_typed_since_a_crash_is_the_next_write(laptop, proxy):
    interrupt(laptop, proxy)
    assert "Run push again first" in laptop.pull("--to", laptop.post, slug="hello").err
    laptop.edit("First", "Second")
    assert laptop.push().out.count("saved as draft") == 2
    assert Article.objects.values_list("body", "version").get() == ("Second words.", 2)


def test_recovery_undoes_nothing_that_was_written_since(laptop, proxy):
    interrupt(laptop, proxy)
    lifecycle.save(SYSTEM, **seen(Article.objects.get()), fields={"body": "Theirs"})
    laptop.edit("First", "Second")
    ran = laptop.push()
    assert ran.code == 3
    assert "version 1: saved as draft" in ran.err
    assert "expected version 1, saw version 2" in ran.err
    assert (Article.objects.get().body, proxy.writes()) == ("Theirs", [])


def test_an_attempt_that_cannot_be_settled_safely_sends_nothing(laptop, proxy, monkeypatch):
    interrupt(laptop, proxy)
    sound = laptop.handoff.read_text()

    def refusal(*flags):
        before = laptop.handoff.read_bytes()
        ran = laptop.push(*flags)
        assert (ran.code, proxy.writes(), laptop.handoff.read_bytes()) == (3, [], before)
        laptop.handoff.write_text(sound)
        return ran.err

    for damaged in ("", sound[:-20], "[]", sound.replace("First", "Other"), "\0" * len(sound)):
        laptop.handoff.write_text(damaged)
        assert "is damaged" in refusal()
    laptop.handoff.write_text(sound.replace('"format": 1', '"format": 2'))
    assert "expected format 1, saw 2" in refusal()

    with proxy_for(proxy.url) as other:
        assert "expected the site" in refusal("--site", other.url)
        assert other.log == []

    with handoff.held(laptop.post, laptop.site) as known:
        assert "Another pull or push" in refusal()
    old = known.attempt.model_copy(update={"started_at": datetime.now(UTC) - timedelta(days=30)})
    known.model_copy(update={"attempt": old}).save(laptop.post)
    assert "older than the site keeps its receipts" in refusal()

    for token, cause in [(Caller(EDITOR).token, "its author's token"), ("pt_x", "does not accept")]:
        with monkeypatch.context() as patch:
            patch.setenv("PRESSTIME_TOKEN", token)
            assert cause in refusal()
    assert laptop.push("--json").json["result"] == "recovered"


def test_a_write_that_does_not_read_back_is_a_failure(laptop, proxy):
    def corrupt(exchange):
        status, body = exchange.forward()
        exchange.reply(status, body.replace(b"First", b"Other"))

    laptop.write()
    proxy.trap("GET articles/", corrupt)
    ran = laptop.push()
    assert (ran.code, ran.out, "differ from the file: body" in ran.err) == (1, "", True)


def test_the_token_follows_no_redirect_and_passes_no_proxy(laptop, proxy, monkeypatch):
    draft(slug="post")
    with proxy_for(proxy.url) as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        proxy.trap("GET", lambda exchange: exchange.reply(307, b"", Location=other.url))
        ran = laptop.pull()
        assert (ran.code, "saw a redirect" in ran.err, other.log) == (1, True, [])


def test_the_hand_off_file_is_on_disk_before_its_name_and_its_name_before_return(
    tmp_path, monkeypatch
):
    synced, fsync = [], os.fsync
    target = handoff.path_beside(tmp_path / "post.md")

    def note(descriptor):
        synced.append((os.fstat(descriptor).st_ino, target.exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", note)
    handoff.HandOff(site="https://blog.example").save(tmp_path / "post.md")
    assert synced == [(target.stat().st_ino, False), (tmp_path.stat().st_ino, True)]
