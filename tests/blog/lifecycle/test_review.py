import pytest

from blog import lifecycle
from blog.errors import Forbidden, Invalid
from blog.models import Slot
from tests.factories import AUTHOR, EDITOR, approved, draft, person, scheduled, seen
from tests.records import outcomes, public_slugs, tamper


def test_approval_records_the_fingerprint_and_schedules_nothing(author, editor):
    submitted = lifecycle.submit(author, **seen(draft(author)))
    assert submitted.review == "submitted"
    article = lifecycle.approve(editor, **seen(submitted))
    assert article.approved_fingerprint == article.content.fingerprint()
    assert (article.status, article.review, Slot.objects.count()) == ("DRAFT", "", 0)


def test_content_that_fails_a_check_is_not_approved(editor):
    with pytest.raises(Invalid) as refusal:
        lifecycle.approve(editor, **seen(draft(body="", cover="a" * 64 + ".png")))
    assert {problem.field for problem in refusal.value.problems} == {"body", "cover"}


def test_writing_approving_and_scheduling_are_three_rights():
    writer = person(AUTHOR)
    approver = person(["view_article", "approve_article"])
    scheduler = person(["view_article", "schedule_article"])
    article = draft(writer)

    for actor in (writer, scheduler):
        with pytest.raises(Forbidden):
            lifecycle.approve(actor, **seen(article))
        with pytest.raises(Forbidden):
            lifecycle.publish(actor, **seen(article), approve=True)
    with pytest.raises(Forbidden):
        lifecycle.approve(approver, **seen(article), fields={"body": "My words"})
    with pytest.raises(Invalid, match="not approved"):
        lifecycle.publish(scheduler, **seen(article))

    article = lifecycle.approve(approver, **seen(article))
    for actor in (writer, approver):
        with pytest.raises(Forbidden):
            lifecycle.publish(actor, **seen(article))
    lifecycle.publish(scheduler, **seen(article))
    assert public_slugs() == {article.slug}


def test_an_approval_does_not_cover_content_changed_by_sql(editor):
    article = approved()
    tamper(article, body="Other words")
    with pytest.raises(Invalid, match="not approved"):
        lifecycle.publish(editor, **seen(article))


def test_a_site_can_require_a_second_person(settings, editor, time):
    settings.REQUIRE_SECOND_PERSON = True
    article = draft(editor)
    with pytest.raises(Forbidden, match="someone else"):
        lifecycle.publish(editor, **seen(article), approve=True)

    article = lifecycle.approve(person(EDITOR), **seen(article))
    article = lifecycle.schedule(editor, **seen(article), at=time.later(days=1), approve=True)
    with pytest.raises(Forbidden, match="someone else"):
        lifecycle.amend(editor, **seen(article), fields={"body": "Slipped in"})


def test_sending_back_takes_the_approval_and_the_slot_and_leaves_a_note(editor, time):
    article = scheduled(time.later(days=1))
    with pytest.raises(Invalid, match="note"):
        lifecycle.send_back(editor, **seen(article), note=" ")
    back = lifecycle.send_back(editor, **seen(article), note="Check the figures.")
    assert (back.status, back.is_approved, back.review_note) == (
        "DRAFT",
        False,
        "Check the figures.",
    )
    assert outcomes(article) == ["cancelled"]
