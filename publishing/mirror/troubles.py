"""What about the mirror needs a person, from the moment that it fails until a run is confirmed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from publishing.mirror.models import Mirror, Stage

NONE: dict[str, Any] = {
    "trouble": "",
    "trouble_detail": "",
    "trouble_since": None,
}

_STOPPED = "stopped"
_CAUSES = {
    Stage.CLAIMED: "push",
    Stage.PUSHED: "push",
    Stage.DEPLOYED: "deploy",
    Stage.CONFIRMED: "deploy",
}
_NEXT_STEPS = {
    "push": _("Check MIRROR_GIT_URL and its credentials, then run “mirror”."),
    "deploy": _("Check the deploy command's output and MIRROR_URL, then run “mirror --rebuild”."),
    "build": _("Run “mirror --traceback” to see why the site does not build."),
    _STOPPED: _(
        "Find out who changed the target. “mirror --adopt” replaces what is there. "
        "Until then no change reaches the static host, not even a withdrawal."
    ),
}


@dataclass(frozen=True, kw_only=True)
class Trouble:
    # "push", "deploy", or "mirror" for a stopped run and a failed build.
    kind: str
    detail: str
    next_step: str
    since: datetime


def current() -> list[Trouble]:
    """At most one trouble, from one statement."""
    if not settings.MIRROR_ENABLED:
        return []
    return [
        Trouble(
            kind=mirror.trouble if mirror.trouble in ("push", "deploy") else "mirror",
            detail=mirror.trouble_detail,
            next_step=str(_NEXT_STEPS[mirror.trouble]),
            since=mirror.trouble_since,
        )
        for mirror in Mirror.objects.all()
        if mirror.trouble_since
    ]


def begun(
    mirror: Mirror, stage: Stage, detail: str, now: datetime, *, stopped: bool
) -> dict[str, Any]:
    """The values of the mirror's row after this failure."""
    cause = _STOPPED if stopped else _CAUSES.get(stage, "build")
    return {
        "trouble": cause,
        "trouble_detail": detail,
        "trouble_since": mirror.trouble_since if mirror.trouble == cause else now,
    }
