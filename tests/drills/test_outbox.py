"""Real `deliver` processes, racing and dying, against real peers."""

import pytest

from blog import clock
from publishing.outbox import claims
from publishing.outbox.models import Delivery
from tests.commands import manage
from tests.factories import published
from tests.processes import wait_until
from tests.publishing.outbox.conftest import deliver, states, subscriber
from tests.publishing.outbox.peers import HANG, MailServer, Receiver, Site


@pytest.fixture
def peers(processes, settings):
    with Site() as site, Receiver() as hook, MailServer() as smtp:
        settings.SITE_URL, settings.WEBHOOK_URLS = site.url, [hook.url]
        settings.EMAIL_ENABLED = True
        env = {
            "WEBHOOK_URLS": hook.url,
            "WEBHOOK_ALLOW_PRIVATE": "true",
            "EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}",
            "EMAIL_TIMEOUT": "120",
            "OUTBOX_TIMEOUT": "120",
        }
        yield hook, smtp, env


def test_three_workers_send_everything_once(processes, peers):
    hook, smtp, env = peers
    for number in range(10):
        subscriber(f"reader{number}@example.org")
    for _ in range(4):
        published()
    # Each worker stops at its first webhook until all three have one, so they do overlap.
    answer = hook.answer
    hook.answer = lambda call: wait_until(lambda: len(hook.calls) >= 3, "workers") and answer(call)
    assert manage("verify_site").code == 0

    workers = [processes.start("deliver", env=env) for _ in range(3)]
    assert [worker.communicate()[1] for worker in workers] == [""] * 3
    assert len(hook.calls) == len({call.headers["webhook-id"] for call in hook.calls}) == 4
    assert len(smtp.received) == len({(m["To"], m["Subject"]) for m in smtp.messages}) == 40
    assert set(Delivery.objects.values_list("state", "claim")) == {("confirmed", "")}


def test_the_mail_of_a_killed_worker_is_unknown_and_not_sent_again(processes, peers):
    _, smtp, env = peers
    everyone = [subscriber(f"{name}@example.org").email for name in ("ann", "bob", "cat")]
    smtp.at_data[everyone[1]] = HANG
    published()
    worker = processes.start("deliver", env=env)
    wait_until(lambda: len(smtp.received) == 2, "the second mail")
    worker.kill()
    worker.communicate()

    smtp.at_data.clear()
    assert processes.run("deliver", env=env).returncode == 0
    with clock.frozen(clock.now() + claims.LEASE):
        deliver()
    assert (smtp.recipients, states("mail")) == (everyone, ["confirmed", "unknown", "confirmed"])
