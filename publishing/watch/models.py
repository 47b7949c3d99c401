from django.db import models


class Watcher(models.Model):
    """One row: what the `watch` job remembers between its runs, whichever machine they are on."""

    claimed_until = models.DateTimeField(null=True)
    # For each channel, the conditions that it has been told of and not yet told the end of.
    told = models.JSONField(default=dict)
    looked_ahead_at = models.DateTimeField(null=True)
    outlook = models.JSONField(default=list)

    class Meta:
        default_permissions = ()
        permissions = [("test_alerts", "Can send a test alert")]

    def __str__(self) -> str:
        return "watcher"
