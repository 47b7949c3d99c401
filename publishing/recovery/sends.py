"""What the outbox tells the journal, so that a restore makes it repeat nothing."""

import logging
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from blog import clock
from blog.errors import describe
from blog.storage import sha256
from publishing.recovery import holds, journal
from publishing.recovery.entries import Leaving, Send
from publishing.recovery.models import Hold, LostSend

logger = logging.getLogger(__name__)

# Sent by `reconcile --apply` with `subscribers`, the ids of those whom a restore brought back.
left_before_restore = Signal()


def begin(
    key: str, *, article_id: UUID, version: int, due_at: datetime, again: bool = False
) -> bool:
    """Journal a send, and say whether it may be made. Where this raises, it may not.

    False means that it may have gone out before a restore. `again` is a person's word to send it
    all the same. `key` names the send and holds no address; `due_at` is when it could first go.
    """
    journal.notice()
    relevant = Q(released_at=None) | Q(journal_lost=True, placed_at__gte=due_at)
    blind = list(Hold.objects.filter(relevant))
    if hold := next((hold for hold in blind if hold.released_at is None), None):
        raise holds.Held(hold)
    digest = sha256(key.encode())
    if not again and (blind or LostSend.objects.filter(key=digest).exists()):
        return False
    journal.append(Send(key=digest, article=article_id, version=version, at=clock.now()))
    return True


def record_leaving(subscriber: str) -> None:
    """Journal an unsubscription once it is committed. A failure does not stand in its way."""

    def write() -> None:
        try:
            journal.append(Leaving(subscriber=subscriber, at=clock.now()))
        except Exception as error:
            logger.error("unsubscription not journalled: %s", describe(error))

    transaction.on_commit(write)
