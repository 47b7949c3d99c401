"""Who is in the queue, and whom it would pick."""

from datetime import date, time
from itertools import islice

import pytest

from batches.daily import days, picking, queue
from batches.daily.account import runs_dry_on
from blog import clock, lifecycle
from blog.errors import Conflict, Forbidden, Invalid, Refused
from tests.factories import SYSTEM, approved, draft, person, published, seen
from tests.plans import daily_policy, queued


def projection(count):
    coming = islice(days.coming(clock.now()), count)
    return {
        day.date.day: [entry.article.slug for pick in picks for entry in pick.unit]
        for day, picks in picking.project(coming, picking.entries())
    }


def test_queueing_needs_the_scheduling_right_and_a_valid_approval():
    daily_policy()
    article = approved()
    assert picking.entries() == []
    with pytest.raises(Forbidden):
        queue.add(person(["view_article", "approve_article"]), **seen(article))
    with pytest.raises(Conflict):
        queue.add(SYSTEM, article_id=article.pk, version=1)
    for unfit in (draft(), published()):
        with pytest.raises(Invalid):
            queue.add(SYSTEM, **seen(unfit))
    queue.add(SYSTEM, **seen(article))
    with pytest.raises(Refused, match="already"):
        queue.add(SYSTEM, **seen(article))


def test_inserting_one_article_shifts_those_after_it():
    daily_policy()
    a, b, c, _ = queued("a", "b", "c", "d")
    queue.add(SYSTEM, **seen(approved(slug="new")), before=b.pk)
    assert projection(3) == {5: ["a", "new"], 6: ["b", "c"], 7: ["d"]}
    queue.move(SYSTEM, article_id=c.pk, before=a.pk)
    queue.move(SYSTEM, article_id=a.pk, before=None)
    queue.remove(SYSTEM, article_id=b.pk)
    assert projection(2) == {5: ["c", "new"], 6: ["d", "a"]}


def test_an_edited_article_is_passed_over_visibly_until_it_is_approved_again():
    daily_policy()
    first, *_ = queued("a", "b", "c")
    edited = lifecycle.save(SYSTEM, **seen(first), fields={"body": "Other"})
    assert projection(1) == {5: ["b", "c"]}
    assert "approved again" in picking.obstacle(picking.entries()[0])
    lifecycle.approve(SYSTEM, **seen(edited))
    assert projection(1) == {5: ["a", "b"]}


def test_weekdays_and_the_day_on_which_it_runs_dry():
    daily_policy(weekdays=[1, 4])
    queued(*"abcde")
    assert projection(3) == {5: ["a", "b"], 8: ["c", "d"], 12: ["e"]}
    assert runs_dry_on(clock.now()) == date(2027, 1, 12)


def test_a_category_mix_is_kept_and_a_short_category_leaves_its_seat_empty():
    daily_policy(per_time=3, categories={"Engineering": 1, "Notes": 1})
    queued("e1", "e2", category="Engineering")
    queued("x1", "x2", "x3")
    queued("n1", category="notes")
    assert projection(3) == {5: ["e1", "x1", "n1"], 6: ["e2", "x2"], 7: ["x3"]}


def test_under_required_languages_only_whole_groups_are_picked():
    daily_policy(per_time=1, languages=["en", "zh-CN"])
    queued("half", translation_group="half", language="en")
    queued("alone", language="zh-CN")
    queued("whole-en", translation_group="whole", language="en")
    queued("whole-zh", translation_group="whole", language="zh-CN")
    assert projection(2) == {5: ["whole-en", "whole-zh"], 6: []}


def test_an_article_takes_no_time_that_passed_before_it_was_queued():
    daily_policy(start_date=date(2027, 1, 4), times=[time(9), time(21)], per_time=1)
    queued("a", "b")
    assert projection(2) == {4: ["a"], 5: ["b"]}


@pytest.mark.parametrize(
    ("field", "wrong"),
    [
        ("timezone", {"timezone": "Mars/Olympus"}),
        ("timezone", {"timezone": "localtime"}),
        ("start_date", {"start_date": date(2027, 1, 3)}),
        ("times", {"times": []}),
        ("weekdays", {"weekdays": [7]}),
        ("categories", {"categories": {"Notes": 3}}),
        ("languages", {"languages": ["not a tag"]}),
    ],
)
def test_a_policy_that_cannot_work_is_refused_by_field(field, wrong):
    with pytest.raises(Invalid) as refusal:
        daily_policy(**wrong)
    assert [problem.field for problem in refusal.value.problems] == [field]


def test_a_new_version_cannot_start_today_nor_overwrite_one_that_was_not_seen():
    daily_policy()
    with pytest.raises(Invalid, match="from 2027-01-05"):
        daily_policy(start_date=date(2027, 1, 4))
    with pytest.raises(Refused, match="Someone else"):
        daily_policy(after_version=0)


def test_a_policy_without_weekdays_rests_the_queue():
    daily_policy()
    daily_policy(weekdays=[], start_date=date(2027, 1, 6))
    queued(*"abc")
    assert (projection(9), runs_dry_on(clock.now())) == ({5: ["a", "b"]}, None)
