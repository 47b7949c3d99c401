"""What the outbox tells the journal, so that a restore makes it repeat nothing."""

import logging
from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from blog import clock
from blog.errors import describe
from publishing.outbox.models import UNFINISHED, Change, Delivery, Kind
from publishing.outbox.restoring import Send
from publishing.recovery import entries, holds, journal
from publishing.recovery.models import Hold

logger = logging.getLogger(__name__)


def begin(send: Send, *, due_at: datetime, again: bool = False) -> bool:
    """Journal a send, and say whether it may be made. Where this raises, it may not.

    False means that it was due when a restore lost the journal too, and so may have been made.
    `again` is a person's word to make it all the same.
    """
    journal.notice()
    relevant = Q(released_at=None) | Q(journal_lost=True, released_at__gte=due_at)
    found = list(Hold.objects.filter(relevant))
    if hold := next((hold for hold in found if hold.released_at is None), None):
        raise holds.Held(hold)
    if found and not again:
        return False
    # What is announced must itself be in the journal, or a restore would publish it anew.
    journal.catch_up()
    journal.append(
        entries.Send(
            article=send.article_id,
            version=send.version,
            change=send.change,
            channel=send.kind,
            recipient=send.recipient,
            at=clock.now(),
        )
    )
    return True


def repeats(sent: Collection[Send]) -> Iterator[Send]:
    """The waiting webhooks that would tell a receiver the same under another version.

    An expiry or an editor can repeat a withdrawal or a first publication before `reconcile` runs.
    """
    in_order = sorted(sent, key=lambda send: send.version)
    last_heard = {(send.article_id, send.recipient): send.change for send in in_order}
    for row in Delivery.objects.filter(kind=Kind.WEBHOOK, state__in=UNFINISHED).iterator():
        if heard := last_heard.get((row.article_id, row.recipient)):
            withdrawn_twice = heard == row.change == Change.WITHDRAWN
            if withdrawn_twice or row.payload.get("data", {}).get("first"):
                yield Send.of(row)


def record_departure(subscriber_id: UUID) -> None:
    """Journal an unsubscription once it is committed. A failure does not stand in its way."""

    def write() -> None:
        try:
            journal.append(entries.Departure(subscriber=subscriber_id, at=clock.now()))
        except Exception as error:
            logger.error("unsubscription not journalled: %s", describe(error))

    transaction.on_commit(write)
