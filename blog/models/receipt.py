from datetime import datetime, timedelta

from django.conf import settings
from django.db import models


class WriteReceipt(models.Model):
    """The result of a write, committed with it, so that a replay can get the same answer."""

    KEPT = timedelta(days=30)

    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    write_id = models.CharField(max_length=100)
    action = models.CharField(max_length=40)
    digest = models.CharField(max_length=64)
    # [article id, version] for each article that the request named.
    results = models.JSONField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["author", "write_id"], name="receipt_once")]

    def __str__(self) -> str:
        return self.write_id

    @classmethod
    def forget_old(cls, now: datetime) -> None:
        cls.objects.filter(created_at__lt=now - cls.KEPT).delete()
