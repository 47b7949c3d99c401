from django.db import models
from django.utils.translation import gettext_lazy as _


class Stage(models.TextChoices):
    PLANNED = "planned", _("Planned")
    CLAIMED = "claimed", _("Claimed")
    BUILT = "built", _("Built")
    VERIFIED = "verified", _("Verified")
    COMMITTED = "committed", _("Committed")
    PUSHED = "pushed", _("Pushed")
    DEPLOYED = "deployed", _("Deployed")
    CONFIRMED = "confirmed", _("Confirmed")


class Status(models.TextChoices):
    RUNNING = "running", _("Under way")
    FAILED = "failed", _("Failed, to be retried")
    STOPPED = "stopped", _("Stopped")
    SUPERSEDED = "superseded", _("Superseded")
    CONFIRMED = "confirmed", _("Confirmed on the site")


class Adoption(models.TextChoices):
    """Which state of the target the next run takes as its own, though it has no record of it."""

    NONE = ""
    # After a restore: what Presstime itself put there.
    OWN = "own"
    ANY = "any"


class Mirror(models.Model):
    """One row: who may work on the mirror, and what is known of its target."""

    generation = models.PositiveBigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    # Set while a deploy command may be running, on any machine.
    deploying_until = models.DateTimeField(null=True)

    # The public state that was last taken up, and when to go on with it or look at it again.
    state = models.CharField(max_length=64, blank=True)
    retry_at = models.DateTimeField(null=True)

    remote = models.CharField(max_length=64, blank=True)
    tip = models.CharField(max_length=64, blank=True)
    adopt = models.CharField(max_length=3, choices=Adoption, blank=True)
    adopted_artifact = models.CharField(max_length=64, blank=True)

    trouble = models.CharField(max_length=10, blank=True)
    trouble_detail = models.TextField(blank=True)
    trouble_since = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"generation {self.generation}"


class Run(models.Model):
    """Carries one public state to the static host."""

    state = models.CharField(max_length=64)
    planned_at = models.DateTimeField(_("planned"))
    ended_at = models.DateTimeField(_("ended"), null=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.RUNNING)
    stage = models.CharField(
        _("last proven stage"), max_length=10, choices=Stage, default=Stage.PLANNED
    )
    detail = models.TextField(_("detail"), blank=True)

    # The SHA-256 of the manifest.
    artifact = models.CharField(_("artifact"), max_length=64, blank=True, db_index=True)
    parent = models.CharField(max_length=64, blank=True)
    commit = models.CharField(_("commit"), max_length=64, blank=True)
    # A deploy command was started, and how it ended was never recorded.
    deploy_in_doubt = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("mirror run")
        verbose_name_plural = _("mirror runs")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return _("Run %(number)d") % {"number": self.pk}

    def has_reached(self, stage: Stage) -> bool:
        return Stage.values.index(self.stage) >= Stage.values.index(stage)


class Step(models.Model):
    """The evidence that a run reached a stage, or why it did not. A repeat replaces it."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    stage = models.CharField(max_length=10, choices=Stage)
    proven = models.BooleanField()
    times = models.PositiveIntegerField(default=1)
    at = models.DateTimeField()
    generation = models.PositiveBigIntegerField()
    evidence = models.JSONField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["run", "stage", "proven"], name="mirror_step_once")
        ]

    def __str__(self) -> str:
        return self.stage


class HostedFile(models.Model):
    """A file that may be on the static host. When it leaves the site, the host must drop it."""

    name = models.TextField(unique=True)
    # The SHA-256 of what the host was last confirmed to have, if it still should.
    confirmed = models.CharField(max_length=64, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
