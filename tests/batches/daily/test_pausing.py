"""A pause that covers some of the times of a day that was not fixed yet."""

from datetime import time as wall

import pytest

from batches.daily.models import DayRecord
from blog.models import Publication
from publishing import pauses, resuming
from publishing.publisher import run_pass
from tests.factories import SYSTEM
from tests.plans import daily_policy, queued
from tests.records import public_slugs


@pytest.fixture(autouse=True)
def _paused_before_the_first_day(_on_the_injected_clock):
    daily_policy(times=[wall(9), wall(19)], per_time=1)
    queued(*"abc")
    pauses.pause(SYSTEM)


@pytest.mark.parametrize("missed", [None, *resuming.Missed])
def test_a_time_that_passed_in_the_pause_is_not_made_up_for(time, missed):
    time.set("2027-01-05T15:00+08:00")
    assert resuming.resume(SYSTEM, missed=missed).missed == []
    assert run_pass().fixed_days == ["2027-01-05"]
    assert public_slugs() == set()

    time.set("2027-01-05T19:00+08:00")
    run_pass()
    assert list(Publication.objects.values_list("slug", "published_at")) == [("a", time.now)]


def test_a_day_whose_last_time_passed_a_moment_ago_is_skipped_for_the_pause(time):
    time.set("2027-01-05T19:00:20+08:00")
    resuming.resume(SYSTEM)
    run_pass()
    assert (public_slugs(), DayRecord.objects.get().skipped) == (set(), "paused")
