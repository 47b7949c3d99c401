"""What Presstime should do, in memory and with none of its code: the oracle of the state machine.

Its queue has two seats a day, at 09:00 and 15:00 UTC, and fixes a day an hour ahead.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

SEATS = (time(9), time(15))
LEAD, GRACE = timedelta(hours=1), timedelta(minutes=1)


class No(Exception):
    """The product should refuse, and change nothing."""


def refuse_if(condition):
    if condition:
        raise No


@dataclass(frozen=True)
class Slot:
    at: datetime
    text: str
    daily: bool = False
    paired: bool = False


@dataclass(eq=False)
class Post:
    slug: str
    text: str
    version: int = 1
    approved: str | None = None
    slot: Slot | None = None
    live: str | None = None
    published_at: datetime | None = None
    expires_at: datetime | None = None
    trashed: bool = False
    queued_at: datetime | None = None
    failed_version: int | None = None

    @property
    def status(self):
        if self.published_at:
            return "PUBLISHED" if self.live else "WITHDRAWN"
        return "SCHEDULED" if self.slot else "DRAFT"

    def is_over(self, at):
        return self.expires_at is not None and self.expires_at <= at

    def fits(self, at):
        return self.approved == self.text and not self.is_over(at)


class Site:
    def __init__(self, now):
        self.now, self.next_day = now, now.date()
        self.posts, self.queue, self.paused = [], [], False

    def shown(self, post):
        """The text that readers get."""
        return None if post.is_over(self.now) else post.live

    def unit(self, post):
        """The posts that share a fate with this one. There is one pair at most."""
        if post.slot and post.slot.paired:
            return [other for other in self.posts if other.slot and other.slot.paired]
        return [post]

    def _release(self, post):
        for member in self.unit(post):
            member.slot = None
            member.version += 1

    def _take_down(self, post):
        self._release(post)
        post.live = post.expires_at = None

    def _move(self, post, at):
        for member in self.unit(post):
            member.slot = replace(member.slot, at=at, text=member.approved)
            member.version += 1

    def _promise(self, post, at, **kind):
        post.slot = Slot(at, post.text, **kind)
        post.version += 1

    def _go_live(self, post, at):
        for member in self.unit(post):
            member.live, member.published_at = member.text, member.published_at or at
        self._release(post)

    # What editors do.

    def save(self, post, text):
        post.text, post.approved = text, None
        self._release(post)

    def approve(self, post):
        post.approved = post.text
        post.version += 1

    def send_back(self, post):
        post.approved = None
        self._release(post)

    def schedule(self, post, at, approve):
        refuse_if(not approve and post.approved != post.text)
        refuse_if(any(member.is_over(at) for member in self.unit(post)))
        post.approved = post.text
        self._move(post, at) if post.slot else self._promise(post, at)

    def schedule_together(self, pair, at):
        refuse_if(any(post.trashed or post.slot or not post.fits(at) for post in pair))
        for post in pair:
            self._promise(post, at, paired=True)

    def amend(self, post, text):
        refuse_if(not post.slot)
        post.text = post.approved = text
        post.slot = replace(post.slot, text=text)
        post.version += 1

    def unschedule(self, post):
        refuse_if(not post.slot)
        self._release(post)

    def publish(self, post, approve):
        refuse_if(post.is_over(self.now) or (not approve and post.approved != post.text))
        refuse_if(any(not other.fits(self.now) for other in self.unit(post) if other is not post))
        refuse_if(post.live == post.text and not post.slot)
        post.approved = post.text
        self._go_live(post, self.now)

    def withdraw(self, post):
        refuse_if(not post.live)
        self._take_down(post)

    def set_expiry(self, post, at):
        if post.live and post.is_over(self.now):
            self._take_down(post)
        else:
            refuse_if(at and post.slot and at <= post.slot.at)
            post.version += 1
        post.expires_at = at

    def trash(self, post):
        refuse_if(post.live)
        self._take_down(post)
        post.trashed = True

    def restore(self, post):
        post.trashed = False
        post.version += 1

    def enqueue(self, post, first):
        refuse_if(post.status != "DRAFT" or post.approved != post.text or post in self.queue)
        self._join(post, 0 if first else len(self.queue))

    def dequeue(self, post):
        refuse_if(post not in self.queue)
        self.queue.remove(post)

    def send_last(self, post):
        self.dequeue(post)
        self.queue.append(post)

    def _join(self, post, place):
        post.queued_at, post.failed_version = self.now, None
        self.queue = [other for other in self.queue if other is not post]
        self.queue.insert(place, post)

    def resume(self, decision):
        units = self._units()
        late = [unit for unit in units if unit[0].slot.at <= self.now]
        refuse_if(not self.paused or (late and not decision))
        self.paused = False
        while self._seats()[-1] <= self.now:
            self.next_day += timedelta(days=1)
        for post in self.queue:
            post.queued_at = self.now
        if decision == "shift":
            self._shift([unit[0] for unit in units if unit[0].slot.daily])
            late = [unit for unit in late if unit[0].slot and not unit[0].slot.daily]
        if decision != "publish":
            for unit in late:
                self._release(unit[0])

    def _shift(self, posts):
        """The queue's fixed posts take the seats that are still ahead, and the rest queue again."""
        seats = [post.slot.at for post in posts if post.slot.at > self.now]
        for post, seat in zip(posts, seats, strict=False):
            if seat != post.slot.at:
                self._move(post, seat)
        for post in reversed(posts[len(seats) :]):
            self._release(post)
            self._join(post, 0)

    # What the publisher does.

    def run_pass(self):
        over = [post for post in self.posts if post.is_over(self.now)]
        for post in sorted(over, key=lambda post: (post.expires_at, post.slug)):
            if post.live or post.slot:
                self._take_down(post)
        while self._seats()[-1] + GRACE <= self.now:
            self.next_day += timedelta(days=1)
        if self.paused:
            return
        if self._seats()[0] - LEAD <= self.now:
            self._fix_day()
        for unit in self._units():
            if unit[0].slot.at <= self.now:
                self.settle(unit)

    def settle(self, unit):
        if altered := [post for post in unit if not post.text == post.approved == post.slot.text]:
            for post in altered:
                post.approved = None
            self._release(unit[0])
        else:
            self._go_live(unit[0], unit[0].slot.at)

    def _units(self):
        waiting = sorted((p for p in self.posts if p.slot), key=lambda p: (p.slot.at, p.slug))
        return [self.unit(post) for post in waiting if self.unit(post)[0] is post]

    def _seats(self):
        return [datetime.combine(self.next_day, wall, UTC) for wall in SEATS]

    def _fix_day(self):
        while True:
            ready = [
                post
                for post in self.queue
                if (post.status, post.trashed) == ("DRAFT", False)
                and post.approved
                and post.failed_version != post.version
            ]
            picks = {ready.pop(0): at for at in self._seats() if ready and ready[0].queued_at <= at}
            if not (unfit := [post for post, at in picks.items() if not post.fits(at)]):
                break
            for post in unfit:
                post.failed_version = post.version
        for post, at in picks.items():
            self.queue.remove(post)
            self._promise(post, at, daily=True)
        self.next_day += timedelta(days=bool(picks))
