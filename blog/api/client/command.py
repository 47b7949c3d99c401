"""What the two commands share."""

import os
import re
from contextlib import closing
from typing import Any

from django.core.management.base import CommandParser

from blog.api.client.outcome import Outcome
from blog.api.client.remote import Remote, site_address
from blog.command import Report, ReportingCommand, Usage, printable


class ClientCommand(ReportingCommand):
    def run(self, remote: Remote, options: dict[str, Any]) -> Outcome:
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--site", required=True, type=site_address, metavar="URL")
        parser.add_argument(
            "--timeout", type=float, default=60, metavar="SECONDS", help="For each answer (60)."
        )

    def report(self, **options: Any) -> Report:
        token = os.environ.get("PRESSTIME_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise Usage("Set PRESSTIME_TOKEN to a token from create_token or the admin.")
        if not 0 < options["timeout"] <= 3600:
            raise Usage("--timeout must be above 0 and at most 3600.")
        with closing(Remote(options["site"], token, options["timeout"])) as remote:
            outcome = self.run(remote, options)
        for warning in outcome.warnings:
            self.stderr.write(printable(f"Warning: {warning}"))
        facts = {"id", "slug", "version", "status", "scheduled_at", "published_at", "url"}
        data = {
            "result": outcome.result,
            "file": str(outcome.file),
            **outcome.article.model_dump(mode="json", include=facts),
            "message": " ".join(outcome.lines),
            "errors": [],
            "warnings": [warning.as_json() for warning in outcome.warnings],
        }
        return Report(data, outcome.lines)
