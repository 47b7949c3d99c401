"""The right to work on the mirror. Each claim has a higher generation, which ends the last."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.db import transaction

from blog import clock
from publishing.mirror.errors import Busy, Fenced
from publishing.mirror.models import Mirror


class Lease:
    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self.generation = mirror.generation
        self._renewed = time.monotonic()

    @classmethod
    def claim(cls) -> Self:
        now = clock.now()
        Mirror.objects.bulk_create([Mirror(pk=1)], ignore_conflicts=True)
        with transaction.atomic():
            mirror = Mirror.objects.select_for_update().get()
            if mirror.lease_until and mirror.lease_until > now:
                until = mirror.lease_until.isoformat(timespec="seconds")
                raise Busy(f"mirror: generation {mirror.generation} has the lease until {until}")
            mirror.generation += 1
            # Should this worker die, the timer takes over when the lease ends.
            mirror.lease_until = mirror.retry_at = now + timedelta(seconds=settings.MIRROR_LEASE)
            mirror.save()
        return cls(mirror)

    def renew(self, **values: Any) -> None:
        """Extend the lease and write `values` to the mirror's row, or raise `Fenced`."""
        values.setdefault("lease_until", clock.now() + timedelta(seconds=settings.MIRROR_LEASE))
        if not Mirror.objects.filter(generation=self.generation).update(**values):
            seen = Mirror.objects.get().generation
            raise Fenced(f"mirror: expected generation {self.generation}, saw {seen}")
        vars(self.mirror).update(values)
        self._renewed = time.monotonic()

    def keep(self) -> None:
        """Renew, if it is time to. Long work calls this often."""
        if time.monotonic() - self._renewed > settings.MIRROR_LEASE / 4:
            self.renew()

    @contextmanager
    def fenced(self, **values: Any) -> Iterator[None]:
        """A transaction that holds the mirror's row, so that no claim can come before its end."""
        with transaction.atomic():
            self.renew(**values)
            yield
