import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class AuditEvent(models.Model):
    """Who did what to which article or plan. It holds field names and hashes, never text."""

    # Row ids are given out again after a restore; this one names the event outside the database.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    at = models.DateTimeField(_("time"))
    action = models.CharField(_("action"), max_length=40)
    result = models.CharField(_("result"), max_length=40, default="ok")
    actor = models.CharField(_("actor"), max_length=200)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    run = models.CharField(_("run"), max_length=40, blank=True)

    article = models.ForeignKey(
        "blog.Article", models.PROTECT, null=True, related_name="events", db_index=False
    )
    slug = models.CharField(_("slug"), max_length=200, blank=True)
    plan = models.CharField(_("batch"), max_length=120, blank=True)
    expected_version = models.PositiveIntegerField(null=True)
    version = models.PositiveIntegerField(_("version"), null=True)
    planned_at = models.DateTimeField(_("planned time"), null=True)
    fingerprint = models.CharField(max_length=80, blank=True)
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit trail")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["slug"], name="audit_slug"),
            models.Index(fields=["plan"], name="audit_plan", condition=~Q(plan="")),
            models.Index(fields=["run"], name="audit_run", condition=~Q(run="")),
        ]
        constraints = [
            models.UniqueConstraint(fields=["article", "version"], name="audit_once_per_version")
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.slug or self.plan}"
