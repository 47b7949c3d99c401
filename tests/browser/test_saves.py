"""No word is lost: to another editor, the network, a reload, a crash or an expired login."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from blog import lifecycle
from blog.actors import Actor
from blog.models import Article
from tests.browser.desk import (
    LostReplies,
    device_drafts,
    open_editor,
    press,
    ready,
    save,
    sign_in,
    status_is,
    type_and_keep,
)
from tests.factories import EDITOR, SYSTEM, UserFactory, draft, seen
from tests.records import actions, fresh

pytestmark = pytest.mark.once


@pytest.fixture
def user(transactional_db):
    return UserFactory(rights=EDITOR)


@pytest.fixture
def article(user):
    return draft(Actor.of(user), body="One.\n\nTwo.", tags=["old"])


def test_of_two_editors_the_loser_keeps_their_text_and_the_winner_theirs(new_page, user, article):
    winner = open_editor(new_page(user=UserFactory(rights=EDITOR, username="winner")), article)
    loser = open_editor(new_page(user=user), article)
    winner.fill("#id_body", "One, won.\n\nTwo.")
    winner.fill("#id_tags", "won")
    save(winner)
    loser.fill("#id_body", "One.\n\nTwo, 保留。")
    loser.fill("#id_tags", "old, lost")
    press(loser, "Save")

    expect(loser.get_by_text("winner saved it.")).to_be_visible()
    assert (fresh(article).body, fresh(article).tags) == ("One, won.\n\nTwo.", ["won"])
    with loser.expect_download() as download:
        press(loser, "Download my copy")
    assert "Two, 保留。" in download.value.path().read_text()
    assert device_drafts(loser)

    press(loser, "Save the merged text")
    expect(ready(loser).locator("#id_body")).to_have_value("One, won.\n\nTwo, 保留。")
    assert (fresh(article).tags, fresh(article).version) == (["won", "lost"], 3)
    assert device_drafts(loser) == []


@pytest.mark.parametrize("reload", [False, True], ids=["retried", "reloaded"])
@pytest.mark.parametrize("exists", [False, True], ids=["create", "update"])
def test_a_save_that_loses_its_reply_counts_once(new_page, user, exists, reload):
    page = open_editor(new_page(user=user), draft() if exists else None)
    network = LostReplies(page)
    page.fill("#id_title", "Once")
    page.fill("#id_body", "Sent.")
    press(page, "Save")
    status_is(page, "Not confirmed")
    committed = Article.objects.get(body="Sent.")
    page.fill("#id_body", "Sent. Typed since.")
    if reload:
        page.reload()
        status_is(page, "Not confirmed")
    network.mend()

    status_is(page, "Unsaved changes")
    assert network.sent[1:]
    assert all(request == network.sent[0] for request in network.sent)
    assert Article.objects.get().version == committed.version
    assert str(committed.pk) in page.url
    save(page)
    saved = Article.objects.get()
    assert (saved.body, saved.version) == ("Sent. Typed since.", committed.version + 1)
    assert device_drafts(page) == []


def test_a_press_during_a_slow_save_waits_its_turn(new_page, user):
    page, held = open_editor(new_page(user=user)), []
    page.route("**/add/", lambda route: held.append(route))
    page.fill("#id_title", "Slow")
    with page.expect_request("**/add/"):
        press(page, "Save")
    page.fill("#id_title", "Slower")
    press(page, "Save")
    press(page, "Save")
    (route,) = held
    route.continue_()
    status_is(page, "Saved")
    article = Article.objects.get()
    assert (article.title, article.slug) == ("Slower", "slow")
    assert actions(article) == ["article.create", "article.save"]


def test_a_device_draft_outlives_its_tab_and_is_its_authors_alone(new_page, user, article):
    page = open_editor(new_page(user=user), article)
    type_and_keep(page, "Private thoughts.")
    device = page.context
    page.close()

    def reopen(account, opened):
        device.clear_cookies()
        tab = device.new_page()
        tab.goto("/admin/login/?next=/admin/blog/article/")
        sign_in(tab, account)
        tab.wait_for_url("**/article/")
        return open_editor(tab, opened)

    expect(reopen(UserFactory(rights=EDITOR), article).locator(".draft-offer")).to_have_count(0)
    expect(reopen(user, draft()).locator(".draft-offer")).to_have_count(0)
    page = open_editor(device.new_page(), article)
    expect(page.locator(".draft-offer")).to_contain_text("unencrypted")
    press(page, "Restore it")
    save(page)
    assert fresh(article).body == "Private thoughts."
    assert device_drafts(page) == []


def test_a_restored_draft_does_not_write_over_a_later_save(new_page, user, article):
    page = open_editor(new_page(user=user), article)
    type_and_keep(page, "One.\n\nTwo, from the draft.")
    lifecycle.save(SYSTEM, **seen(article), fields={"body": "One, later.\n\nTwo."})
    page.reload()
    press(page, "Restore it")
    press(page, "Save")
    press(page, "Save the merged text")
    ready(page)
    assert fresh(article).body == "One, later.\n\nTwo, from the draft."


def test_a_save_after_the_login_has_expired_is_made_on_signing_in(new_page, user, article):
    page = open_editor(new_page(user=user), article)
    Session.objects.all().delete()
    page.fill("#id_body", "Typed while signed out.")
    press(page, "Save")
    page.get_by_role("link", name="Sign in again").click()
    assert fresh(article).version == 1
    sign_in(page, user)
    status_is(page, "Saved")
    assert fresh(article).body == "Typed while signed out."


def test_the_form_and_its_conflicts_work_with_script_off(new_page, user, article):
    page = new_page(user=user, java_script_enabled=False)
    page.goto(f"/admin/blog/article/{article.pk}/change/")
    lifecycle.save(SYSTEM, **seen(article), fields={"body": "One, later.\n\nTwo."})
    page.fill("#id_body", "One.\n\nTwo, plain.")
    press(page, "Save")
    press(page, "Save the merged text")
    expect(page.locator("#id_body")).to_have_value("One, later.\n\nTwo, plain.")
