"""Each pass of a timer's job leaves word of how it went."""

import logging
from collections.abc import Mapping
from typing import Any

from django.db import Error as DatabaseError
from django.db.models import F

from blog import clock
from blog.command import Exit
from blog.errors import describe
from publishing.models import Heartbeat

logger = logging.getLogger(__name__)


def record(
    job: str,
    *,
    exit_code: int,
    duration: float,
    error: str = "",
    add: Mapping[str, int] | None = None,
    **facts: Any,
) -> bool:
    """Overwrite the job's heartbeat and add to its totals. False where the database is down."""
    row = Heartbeat.objects.filter(job=job)
    try:
        facts |= {"finished_at": clock.now(), "exit_code": exit_code, "duration": duration}
        counts = {name: F(name) + more for name, more in (add or {}).items() if more}
        failures = F("failures") + 1 if exit_code == Exit.FAILED else 0
        while not row.update(**facts, **counts, failures=failures, error=error):
            Heartbeat.objects.bulk_create([Heartbeat(job=job, **facts)], ignore_conflicts=True)
    except DatabaseError as failure:
        logger.error("%s left no heartbeat: %s", job, describe(failure))
        return False
    return True
