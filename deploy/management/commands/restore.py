from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from blog.command import Report, ReportingCommand
from deploy import schema
from deploy.backups.archive import verified
from deploy.backups.restore import restore


class Command(ReportingCommand):
    help = "Verify a backup and put it back. Publishing is then held until `reconcile --apply`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--overwrite", action="store_true", help="Replace a database that is in use."
        )
        parser.add_argument(
            "--with-keys", action="store_true", help="Take the backup's keys on a site in use too."
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="Verify the file, and change nothing."
        )

    def failure(self, **options: Any) -> dict[str, Any]:
        return {"result": "not restored"}

    def report(self, **options: Any) -> Report:
        with verified(options["file"]) as archive:
            data = archive.manifest.summary()
            what = (
                f"the backup of {data['taken_at']:%Y-%m-%d %H:%M:%S %Z}: "
                f"{data['articles']} articles, {data['files']} files"
            )
            if options["dry_run"]:
                schema.require_known(archive.manifest.migrations, "the backup")
                return Report(data | {"result": "verified"}, [f"Verified {what}."])
            done = restore(archive, overwrite=options["overwrite"], with_keys=options["with_keys"])

        lines = [f"Restored {what}."]
        lines += [f"Withdrew {slug} again, as the journal records." for slug in done.withdrawn]
        if done.adopted_keys:
            lines.append("Took over the backup's keys. Restart the web server, if it is running.")
        lines += [f"Warning: {warning}" for warning in done.warnings]
        lines.append("Publisher, outbox and mirror are held. Next, run `reconcile`.")
        return Report(data | {"result": "restored"} | asdict(done), lines)
