import pytest

from blog import lifecycle
from tests.commands import manage
from tests.factories import SYSTEM, published, scheduled, seen
from tests.plans import daily_policy, queued, sealed_batch
from tests.records import public_slugs, snapshot, tamper


def test_a_pass_logs_one_line_of_counts_and_prints_one_object(time, caplog):
    scheduled(time.now, title="A private title")
    ran = manage("publish_due", "--json")
    expected = {"candidates": 1, "published": 1, "returned_to_draft": 0, "conflicts": 0}
    assert ran.json.items() >= (expected | {"stopped_batches": []}).items()
    (line,) = caplog.messages
    assert line.startswith(f"run={ran.json['run']} candidates=1 published=1 ")
    assert "private" not in line


def test_a_dry_run_leaves_database_and_files_exactly_as_they_were(time):
    sealed_batch({"a": time.later(hours=2)})
    tamper(scheduled(time.now, slug="altered"), body="Altered")
    lifecycle.set_expiry(SYSTEM, **seen(published()), at=time.later(hours=1))
    daily_policy()
    queued("q")
    before = snapshot()

    ran = manage("publish_due", "--dry-run", "--now", time.later(hours=13).isoformat(), "--json")
    assert snapshot() == before
    assert ran.json["published"] == 0
    assert {row["slug"]: row["verdict"] for row in ran.json["articles"]} == {
        "a": "would publish",
        "altered": "would return",
        "q": "would publish",
    }


def test_the_real_run_refuses_any_plan_but_the_one_that_was_shown(time):
    article = scheduled(time.now)
    shown = manage("publish_due", "--dry-run", "--json").json["fingerprint"]
    assert shown in manage("publish_due", "--dry-run").out
    lifecycle.amend(SYSTEM, **seen(article), fields={"body": "Other"})
    assert (manage("publish_due", "--expect", shown).code, public_slugs()) == (3, set())

    shown = manage("publish_due", "--dry-run", "--json").json["fingerprint"]
    assert (manage("publish_due", "--expect", shown).code, public_slugs()) == (0, {article.slug})


@pytest.mark.parametrize(
    "flags",
    [
        ["--now", "2030-01-01T00:00Z"],
        ["--dry-run", "--now", "2030-01-01T00:00"],
        ["--date", "2030-01-01"],
        ["--date", "tomorrow"],
    ],
)
def test_another_time_is_for_dry_runs_only_and_needs_its_offset(time, flags):
    scheduled(time.later(days=1))
    assert (manage("publish_due", *flags).code, public_slugs()) == (2, set())
