from collections.abc import Sequence
from typing import Any

from django.core.management.base import CommandParser

from blog.actors import Actor
from blog.command import Exit, Report, ReportingCommand
from blog.errors import Problem
from blog.models import Slot
from publishing import resuming
from publishing.models import Pause
from publishing.publisher import run_pass
from publishing.resuming import Missed


class Command(ReportingCommand):
    help = "End a pause. Where slots passed meanwhile, it lists them and asks for --missed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--batch", metavar="ID", default=Pause.SITE, help="This batch's pause.")
        parser.add_argument("--missed", choices=Missed.values, help="What becomes of those slots.")
        parser.add_argument("--reason", default="", help="Why, for the audit trail.")

    def report(self, **options: Any) -> Report:
        batch, decision = options["batch"], options["missed"] and Missed(options["missed"])
        try:
            done = resuming.resume(
                Actor.system("resume"), batch=batch, missed=decision, reason=options["reason"]
            )
        except resuming.DecisionNeeded as need:
            errors = [Problem("missed", str(need)).as_json()]
            lines = [f"{slot.due_at.isoformat()}  {slot.slug}" for slot in need.missed]
            return Report(
                {"result": "refused", "missed": _listed(need.missed), "errors": errors},
                [*lines, f"{need} Still paused: run this again with --missed."],
                Exit.REFUSED,
            )

        counts = done.counts | {"published": 0}
        errors, code = [], Exit.DONE
        if decision == Missed.PUBLISH and done.missed:
            passed = run_pass(batch=batch or None)
            counts["published"], code = passed.counts["published"], passed.exit
            errors = passed.as_json()["errors"]
        figures = ", ".join(f"{count} {name}" for name, count in counts.items())
        return Report(
            {"result": "resumed", "missed": _listed(done.missed), **counts, "errors": errors},
            [f"Resumed. {len(done.missed)} missed; {figures}.", *(e["message"] for e in errors)],
            code,
        )


def _listed(slots: Sequence[Slot]) -> list[dict[str, Any]]:
    return [{"slug": s.slug, "batch": s.batch_id, "planned_at": s.due_at} for s in slots]
