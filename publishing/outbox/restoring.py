"""Brings a restored outbox up to what the journal knows, so that nothing leaves twice."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Self
from uuid import UUID

from blog import clock
from publishing.outbox.models import UNFINISHED, Delivery, SignUp, State, Subscriber, in_parts


@dataclass(frozen=True, kw_only=True)
class Send:
    """What names one mail or webhook. It holds no content and no address."""

    article_id: UUID
    version: int
    change: str
    kind: str
    recipient: str

    @classmethod
    def of(cls, row: Delivery) -> Self:
        return cls(**{name: getattr(row, name) for name in cls.__dataclass_fields__})

    @property
    def key(self) -> UUID:
        return Delivery.of(**asdict(self)).key


def mark_sent(sends: Iterable[Send]) -> None:
    """Keep these from leaving again, whether or not their rows have been written yet.

    The journal proves an attempt and not an arrival, so they are dropped and not confirmed.
    """
    now = clock.now()
    rows = [Delivery.of(**asdict(send), created_at=now, due_at=now) for send in sends]
    for part in in_parts(rows):
        Delivery.objects.bulk_create(part, ignore_conflicts=True)
        Delivery.objects.filter(key__in=[row.key for row in part], state__in=UNFINISHED).update(
            state=State.DROPPED,
            detail="the journal shows that it left before the restore",
            claim="",
            settled_at=now,
        )


def remove_departed(departures: Mapping[UUID, datetime]) -> int:
    """Delete the subscribers who left at these times, unless they have subscribed again since."""
    removed = 0
    for subscriber_id, at in departures.items():
        SignUp.objects.filter(subscriber_id=subscriber_id, created_at__lte=at).update(email="")
        removed += Subscriber.objects.filter(pk=subscriber_id, confirmed_at__lte=at).delete()[0]
    return removed
