"""Turns a first publication into a row for each subscriber, and sends those."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from django.conf import settings
from django.db import transaction

from blog.errors import describe
from blog.models import Publication
from blog.public import languages
from publishing.outbox import announcing
from publishing.outbox.claims import Result
from publishing.outbox.mail import letters
from publishing.outbox.mail.transport import Mailer
from publishing.outbox.models import Delivery, Kind, State, Subscriber

_INHERITED = ("article_id", "version", "change", "slug", "plan", "created_at", "news_at")


def run_due(now: datetime) -> Iterator[list[State]]:
    if not settings.EMAIL_ENABLED:
        return
    ready = announcing.ready(Kind.NEWSLETTER, now)
    for row in list(ready):
        with transaction.atomic():
            # The one worker whose UPDATE matches writes the rows, all of them or none.
            if ready.filter(pk=row.pk).update(state=State.CONFIRMED, settled_at=now):
                detail = f"subscribers to mail: {_address(row, now)}"
                Delivery.objects.filter(pk=row.pk).update(detail=detail)
        yield []
    with Mailer() as mailer:
        yield from announcing.send_due(Kind.MAIL, partial(_send, mailer), now)


def _address(row: Delivery, now: datetime) -> int:
    written_in = Publication.objects.filter(pk=row.article_id).values_list("language", flat=True)
    choices = Subscriber.objects.values_list("language", flat=True).distinct()
    matching = [tag for tag in choices if any(languages.same(tag, own) for own in written_in)]
    readers = Subscriber.objects.filter(
        language__in=["", *matching], confirmed_at__lte=row.created_at
    )
    # After a restore the post may come out under another version, and so with other keys.
    earlier = Delivery.objects.filter(article=row.article_id, kind=Kind.MAIL)
    mailed = set(earlier.values_list("recipient", flat=True))
    inherited = {name: getattr(row, name) for name in _INHERITED}
    rows = [
        Delivery.of(kind=Kind.MAIL, recipient=str(pk), due_at=now, **inherited)
        for pk in readers.order_by("confirmed_at", "email").values_list("pk", flat=True)
        if str(pk) not in mailed
    ]
    return len(Delivery.objects.bulk_create(rows, batch_size=500))


def _send(mailer: Mailer, row: Delivery) -> Result:
    post = Publication.objects.public().defer("html").filter(pk=row.article_id).first()
    subscriber = Subscriber.objects.filter(pk=row.recipient).first()
    if post is None:
        return Result(State.DROPPED, announcing.WITHDRAWN_MEANWHILE)
    if subscriber is None:
        return Result(State.DROPPED, "the subscriber has left")
    try:
        letter = letters.announcement(post, subscriber, row.key)
    except Exception as error:
        # A theme can break its template. Left to lapse, the claim would read as "perhaps sent".
        detail = f"the message could not be made: {describe(error)}"
        return Result(State.FAILED, detail, retry=True, silent=True)
    return mailer.send(letter)
