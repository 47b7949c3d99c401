"""Takes random steps on the product and on the model, and compares them after each."""

import itertools
import re
import shutil
from collections import Counter
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from batches.daily import queue
from batches.daily.models import QueueEntry
from blog import clock, lifecycle
from blog.errors import Conflict, Refused
from blog.models import Article, Slot
from publishing import pauses, resuming
from publishing.publisher import run_pass
from publishing.publisher.judgement import judge
from tests.drills import checker, model
from tests.factories import SYSTEM, draft
from tests.plans import daily_policy
from tests.records import tamper

START = datetime(2027, 1, 4, 7, tzinfo=UTC)
SLUGS = ("a-en", "a-de", "b", "c", "d")

posts = st.sampled_from(range(len(SLUGS)))
# These land on the queue's times, on each other, and a minute to either side.
steps = st.sampled_from([60, 120, 1, 59, 360, 1080, 1440, 3000])
decisions = st.sampled_from([*resuming.Missed, None])
offsets = st.sampled_from([0, 60, -60, 1, 120, 480, 1500])


@contextmanager
def refusal(kind, otherwise):
    try:
        yield
    except kind:
        return
    except Exception as error:
        raise AssertionError(otherwise) from error
    raise AssertionError(otherwise)


class Newsroom(RuleBasedStateMachine):
    # Over all histories: the steps taken, and how the slots ended.
    tally = Counter()

    def __init__(self):
        super().__init__()
        self.undo, self.clock = transaction.savepoint(), ExitStack()
        self.site, self.reader = model.Site(START), Client()
        self.texts = map("text{}x".format, itertools.count())
        self.ids = {}
        self.wait(0)
        daily_policy(timezone="UTC", times=model.SEATS, per_time=1, start_date=START.date())
        for slug in SLUGS:
            group, _, language = slug.partition("-")
            self.site.posts.append(post := model.Post(slug, next(self.texts)))
            fields = {"language": language or "en", "translation_group": group}
            self.ids[post] = draft(slug=slug, title=post.text, **fields).pk
            self.approve(SLUGS.index(slug))
        self.schedule_pair(60)
        self.publish(2, approve=False)
        self.enqueue(3, first=False)
        self.enqueue(4, first=False)

    def teardown(self):
        self.clock.close()
        if not connection.needs_rollback:
            self.tally.update(Slot.objects.exclude(outcome="").values_list("outcome", flat=True))
        transaction.savepoint_rollback(self.undo)
        shutil.rmtree(settings.DATA_DIR / "storage", ignore_errors=True)
        cache.clear()

    def both(self, on_model, on_product):
        """Either both refuse the step, or both take it."""
        try:
            on_model()
        except model.No:
            with refusal(Refused, "the product took a step that the model refuses"):
                on_product()
        else:
            on_product()

    def edit(self, number, verb, *facts, call=None, **arguments):
        post = self.site.posts[number]
        seen = {"article_id": self.ids[post], "version": post.version}

        def on_model():
            model.refuse_if(post.trashed != (verb == "restore"))
            getattr(self.site, verb)(post, *facts)

        call = call or getattr(lifecycle, verb)
        self.both(on_model, lambda: call(SYSTEM, **seen, **arguments))

    def later(self, minutes):
        return self.site.now + timedelta(minutes=minutes)

    @rule(number=posts, verb=st.sampled_from(["save", "amend"]))
    def write(self, number, verb):
        text = next(self.texts)
        self.edit(number, verb, text, fields={"title": text})

    @rule(number=posts)
    def save_a_stale_version(self, number):
        post = self.site.posts[number]
        stale = {"article_id": self.ids[post], "version": post.version - 1}
        with refusal(Conflict, "a stale save met no conflict"):
            lifecycle.save(SYSTEM, **stale, fields={"title": "Stale"})

    @rule(number=posts)
    def approve(self, number):
        self.edit(number, "approve")

    @rule(number=posts, minutes=offsets, approve=st.booleans())
    def schedule(self, number, minutes, approve):
        at = self.later(minutes)
        self.edit(number, "schedule", at, approve, at=at, approve=approve)

    @rule(minutes=offsets)
    def schedule_pair(self, minutes):
        pair, at = self.site.posts[:2], self.later(minutes)
        versions = {self.ids[post]: post.version for post in pair}
        self.both(
            lambda: self.site.schedule_together(pair, at),
            lambda: lifecycle.schedule_together(SYSTEM, versions=versions, at=at),
        )

    @rule(number=posts, approve=st.booleans())
    def publish(self, number, approve):
        self.edit(number, "publish", approve, approve=approve)

    @rule(number=posts, verb=st.sampled_from(["withdraw", "unschedule", "send_back", "trash"]))
    def take_back(self, number, verb):
        self.edit(number, verb, **{"note": "Not yet."} if verb == "send_back" else {})

    @precondition(lambda self: any(post.trashed for post in self.site.posts))
    @rule()
    def restore(self):
        self.edit([post.trashed for post in self.site.posts].index(True), "restore")

    @rule(number=posts, minutes=st.none() | offsets)
    def set_expiry(self, number, minutes):
        at = None if minutes is None else self.later(minutes)
        self.edit(number, "set_expiry", at, at=at)

    @rule(number=posts)
    def alter_by_sql(self, number):
        post = self.site.posts[number]
        post.text = next(self.texts)
        tamper(Article(pk=self.ids[post]), title=post.text)

    @rule(number=posts, first=st.booleans())
    def enqueue(self, number, first):
        before = self.ids[self.site.queue[0]] if first and self.site.queue else None
        self.edit(number, "enqueue", first, call=queue.add, before=before)

    @precondition(lambda self: self.site.queue)
    @rule(remove=st.booleans())
    def reorder(self, remove):
        post = self.site.queue[0]
        if remove:
            self.site.dequeue(post), queue.remove(SYSTEM, article_id=self.ids[post])
        else:
            self.site.send_last(post), queue.move(SYSTEM, article_id=self.ids[post], before=None)

    @rule(minutes=steps, timer_runs=st.booleans(), decision=decisions)
    def pause_for(self, minutes, timer_runs, decision):
        """Without a decision, and with something missed, the site stays paused."""
        self.site.paused = True
        pauses.pause(SYSTEM)
        self.wait_for_a_pass(minutes) if timer_runs else self.wait(minutes)
        self.resume(decision)

    @precondition(lambda self: self.site.paused)
    @rule(decision=decisions)
    def resume(self, decision):
        self.both(
            lambda: self.site.resume(decision), lambda: resuming.resume(SYSTEM, missed=decision)
        )

    @rule(minutes=steps)
    def wait(self, minutes):
        self.site.now = self.later(minutes)
        self.clock.close()
        self.clock.enter_context(clock.frozen(self.site.now))

    @rule(minutes=st.just(0) | steps)
    def wait_for_a_pass(self, minutes):
        self.wait(minutes)
        self.site.run_pass()
        assert run_pass().errors == []

    @precondition(lambda self: self.next_out())
    @rule(altered=st.sampled_from([True, False, False]))
    def wait_for_the_next_slot(self, altered):
        post = self.next_out()
        if altered:
            self.alter_by_sql(self.site.posts.index(post))
        self.wait_for_a_pass(max(0, self.minutes_to(post.slot.at)))

    @precondition(lambda self: self.next_out())
    @rule()
    def miss_a_slot_until_it_expires(self):
        post = self.next_out()
        minutes = max(0, self.minutes_to(post.slot.at)) + 1
        self.set_expiry(self.site.posts.index(post), minutes)
        self.wait_for_a_pass(minutes)

    def minutes_to(self, moment):
        return (moment - self.site.now) // timedelta(minutes=1)

    def next_out(self):
        return min((p for p in self.site.posts if p.slot), key=lambda p: p.slot.at, default=None)

    @precondition(lambda self: self.next_out())
    @rule(verb=st.sampled_from(["approve", "unschedule"]))
    def overtake_a_publisher(self, verb):
        """An editor's write lands between a publisher's read and its commit."""
        post = self.next_out()
        ids = [self.ids[member] for member in self.site.unit(post)]
        unit = list(Slot.objects.open().filter(article__in=ids).select_related("article", "event"))
        judgement = judge(unit)
        self.edit(self.site.posts.index(post), verb)
        with refusal(Conflict, "an overtaken publisher met no conflict"):
            if judgement.passed:
                lifecycle.publish_slots(SYSTEM, ready=judgement.ready, now=unit[0].due_at)
            else:
                lifecycle.return_to_draft(SYSTEM, failed=judgement.problems, now=unit[0].due_at)

    @invariant()
    def the_product_is_as_the_model(self):
        self.tally["steps"] += 1
        self._compare_rows()
        self._compare_pages()
        assert checker.faults() == {}

    def _compare_rows(self):
        columns = "status", "version", "title", "scheduled_at", "published_at", "expires_at"
        rows = {
            row.slug: (*(getattr(row, c) for c in columns), row.is_approved, bool(row.trashed_at))
            for row in Article.objects.all()
        }
        assert rows == {
            p.slug: (
                *(p.status, p.version, p.text, p.slot and p.slot.at, p.published_at, p.expires_at),
                *(p.approved == p.text, p.trashed),
            )
            for p in self.site.posts
        }, "the articles differ from the model"
        in_queue = list(QueueEntry.objects.values_list("article__slug", flat=True))
        assert in_queue == [post.slug for post in self.site.queue]

    def _compare_pages(self):
        """Through the page cache. The list of all posts shows what would be a 404 by itself."""
        shown = {post: text for post in self.site.posts if (text := self.site.shown(post))}
        on_home = set(re.findall(r"text\d+x", self.reader.get("/").text))
        assert on_home == set(shown.values()), "the pages differ from the model"
        for post in self.site.posts:
            if post.published_at and not post.trashed:
                page = self.reader.get(f"/posts/{post.slug}/")
                assert page.status_code == (200 if post in shown else 410)
                assert shown.get(post, "") in page.text, "the pages differ from the model"
