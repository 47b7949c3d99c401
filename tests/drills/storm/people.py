"""The editors and readers of a storm. Each notes what it did and saw, and when."""

import http.client
import itertools
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from django.db import connection

from blog import lifecycle
from blog.errors import Refused
from blog.models import Article, Slot
from tests.factories import seen

# Every text of every article has a mark of its own, in its title and in its body.
MARK = re.compile(r"mark(\d+)x")
_marks = itertools.count(1)

LISTS = ["/", "/feed.xml", "/atom.xml", "/tags/storm/", "/search/?q=storm"]


def now():
    return datetime.now(UTC)


def new_text():
    mark = next(_marks)
    return mark, {"title": f"Storm mark{mark}x", "body": f"The words of mark{mark}x."}


@dataclass(frozen=True)
class Act:
    """A write that was acknowledged."""

    verb: str
    slug: str
    version: int
    title: str
    returned: datetime


@dataclass(frozen=True)
class Sight:
    path: str
    status: int
    marks: frozenset[int]
    asked: datetime
    answered: datetime


@dataclass
class Diary:
    """What the people of a storm know, apart from the database."""

    # {mark: slug} of the texts that somebody approved.
    approved: dict[int, str] = field(default_factory=dict)
    acts: list[Act] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)
    # The slugs that were touched last, which is where readers have most to catch.
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=5))
    over: threading.Event = field(default_factory=threading.Event)


def look(site, path, diary):
    asked, server = now(), http.client.HTTPConnection(urlsplit(site).netloc, timeout=120)
    try:
        server.request("GET", path)
        response = server.getresponse()
        marks = frozenset(map(int, MARK.findall(response.read().decode())))
    finally:
        server.close()
    diary.sights.append(Sight(path, response.status, marks, asked, now()))


def read(site, slugs, diary, chance):
    while not diary.over.wait(0.02):
        pool = chance.choice([slugs, list(diary.recent) or slugs, None])
        look(site, f"/posts/{chance.choice(pool)}/" if pool else chance.choice(LISTS), diary)


class Editor:
    """Works on the articles that the publishers are about to take, and on those that are live."""

    VERBS = ("save", "amend", "reschedule", "postpone", "withdraw", "save_live")

    def __init__(self, actor, site, diary, chance):
        self.actor, self.site, self.diary, self.chance = actor, site, diary, chance

    def work(self, writes, articles):
        """Spread these writes over the time that the publishers take for so many articles."""
        verbs, done = itertools.cycle(self.VERBS), 0
        try:
            while done < writes:
                out = Article.objects.exclude(published_at=None).count()
                if done < writes * out / articles or self.diary.over.wait(0.05):
                    self._try(next(verbs))
                    done += 1
        finally:
            connection.close()

    def _try(self, verb):
        if not (candidates := list(self._candidates(verb))):
            return
        article = self.chance.choice(candidates)
        self.diary.recent.append(article.slug)
        try:
            written = getattr(self, verb)(article)
        except Refused:
            self.diary.refused.append(verb)
        else:
            self.diary.acts.append(Act(verb, written.slug, written.version, written.title, now()))
        look(self.site, f"/posts/{article.slug}/", self.diary)

    def _candidates(self, verb):
        if verb in ("withdraw", "save_live"):
            return Article.objects.filter(status="PUBLISHED").order_by("-updated_at")[:10]
        due = Slot.objects.open().filter(due_at__lte=now(), slug__startswith="post")
        return [s.article for s in due.select_related("article").order_by("due_at", "slug")[:6]]

    def save(self, article):
        return lifecycle.save(self.actor, **seen(article), fields=new_text()[1])

    save_live = save

    def amend(self, article):
        mark, fields = new_text()
        written = lifecycle.amend(self.actor, **seen(article), fields=fields)
        self.diary.approved[mark] = article.slug
        return written

    def reschedule(self, article):
        soon = now() + timedelta(seconds=self.chance.uniform(0, 2))
        return lifecycle.schedule(self.actor, **seen(article), at=soon)

    def postpone(self, article):
        return lifecycle.schedule(self.actor, **seen(article), at=now() + timedelta(days=1))

    def withdraw(self, article):
        # So that the cache has a page to serve by mistake.
        look(self.site, f"/posts/{article.slug}/", self.diary)
        return lifecycle.withdraw(self.actor, **seen(article))
