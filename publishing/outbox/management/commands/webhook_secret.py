from typing import Any

from blog.command import Report, ReportingCommand
from publishing.outbox import webhooks


class Command(ReportingCommand):
    help = "Print the secret with which receivers verify this site's webhooks."

    def report(self, **options: Any) -> Report:
        webhooks.keys()
        secret = webhooks.secrets()[0]
        return Report({"secret": secret}, [secret])
