import pytest

from blog import lifecycle
from blog.errors import Invalid
from blog.models import Address, ContentToken, Publication, Revision
from blog.signals import public_change
from tests.factories import SYSTEM, Fields, approved, draft, published, scheduled, seen, withdrawn
from tests.records import failing, inserts_into, outcomes, public_slugs, snapshot, tamper


def token():
    return ContentToken.objects.get().value


def test_one_person_with_all_rights_does_it_all_in_one_write(editor, time):
    article = lifecycle.publish(
        editor, article_id=None, version=None, fields=Fields(), approve=True
    )
    assert (article.version, article.published_at) == (1, time.now)
    assert public_slugs() == {article.slug}


def test_an_update_moves_the_modified_time_only(time):
    article, first = published(), time.now
    time.advance(days=3)
    lifecycle.publish(SYSTEM, **seen(article), fields={"body": "Corrected"}, approve=True)
    live = Publication.objects.public().get()
    assert (live.published_at, live.modified_at, live.html.strip()) == (
        first,
        time.now,
        "<p>Corrected</p>",
    )


def test_publishing_what_readers_already_have_is_refused():
    with pytest.raises(Invalid, match="already have"):
        lifecycle.publish(SYSTEM, **seen(published()))


def test_when_the_audit_insert_fails_publishing_now_changes_nothing(time):
    article = scheduled(time.later(days=1))
    before = snapshot()
    with failing(inserts_into("blog_auditevent"), RuntimeError), pytest.raises(RuntimeError):
        lifecycle.publish(SYSTEM, **seen(article))
    assert snapshot() == before


def test_a_withdrawal_cancels_the_waiting_update_whatever_state_the_content_is_in(time):
    article = lifecycle.schedule(
        SYSTEM, **seen(published()), at=time.later(days=1), fields={"body": "Next"}, approve=True
    )
    tamper(article, body="", cover="f" * 64 + ".png")
    gone = lifecycle.withdraw(SYSTEM, **seen(article))
    assert (gone.status, gone.scheduled_at, gone.published_at) == ("WITHDRAWN", None, time.now)
    assert (outcomes(article), Publication.objects.count()) == (["cancelled"], 0)


def test_a_return_keeps_the_first_date(time):
    article, first = withdrawn(), time.now
    time.advance(days=1)
    assert lifecycle.publish(SYSTEM, **seen(article)).published_at == first


def test_clearing_an_expiry_that_has_passed_does_not_bring_the_article_back(time):
    article = lifecycle.set_expiry(SYSTEM, **seen(published()), at=time.later(hours=1))
    time.advance(hours=1)
    assert public_slugs() == set()
    assert lifecycle.set_expiry(SYSTEM, **seen(article), at=None).status == "WITHDRAWN"
    assert public_slugs() == set()


def test_the_token_changes_with_each_public_change_and_no_other(time):
    article, tokens = approved(), [token()]
    for verb, more in [
        (lifecycle.publish, {}),
        (lifecycle.set_expiry, {"at": time.later(days=1)}),
        (lifecycle.withdraw, {}),
        (lifecycle.trash, {}),
        (lifecycle.restore, {}),
    ]:
        article = verb(SYSTEM, **seen(article), **more)
        tokens.append(token())
    assert len(set(tokens)) == 6

    lifecycle.save(SYSTEM, **seen(article), fields={"title": "Private"})
    scheduled(time.later(days=1))
    assert token() == tokens[-1]


def test_the_layers_above_hear_of_approved_content_only():
    heard = []

    def listen(change, **kwargs):
        titles = [content and content.title for content in (change.content, change.previous)]
        heard.append((change.kind, change.first, *titles))

    public_change.connect(listen)
    article = published(title="One")
    article = lifecycle.publish(SYSTEM, **seen(article), fields={"title": "Two"}, approve=True)
    article = lifecycle.save(SYSTEM, **seen(article), fields={"title": "Private"})
    lifecycle.withdraw(SYSTEM, **seen(article))
    public_change.disconnect(listen)

    assert heard == [
        ("published", True, "One", None),
        ("updated", False, "Two", "One"),
        ("withdrawn", False, None, "Two"),
    ]


def test_the_trash_frees_addresses_and_keeps_history():
    with pytest.raises(Invalid, match="Withdraw it first"):
        lifecycle.trash(SYSTEM, **seen(published()))
    binned = lifecycle.trash(SYSTEM, **seen(withdrawn(slug="a")))
    with pytest.raises(Invalid, match="in the trash"):
        lifecycle.publish(SYSTEM, **seen(binned))

    draft(slug="a")
    with pytest.raises(Invalid, match="slug: Another article has"):
        lifecycle.restore(SYSTEM, **seen(binned))
    back = lifecycle.restore(SYSTEM, **seen(binned), fields={"slug": "b"})
    assert (back.status, back.trashed_at) == ("WITHDRAWN", None)
    assert Revision.objects.filter(id=back.pk).count() == back.version == 5
    assert not Address.objects.get(key="b").public


def test_a_withdrawn_article_gets_its_public_address_back_from_the_trash():
    lifecycle.restore(SYSTEM, **seen(lifecycle.trash(SYSTEM, **seen(withdrawn(slug="a")))))
    assert Address.objects.get(key="a").public
