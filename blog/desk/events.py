"""Audit events as sentences."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from blog.desk.forms import label_of
from blog.desk.times import zoned
from blog.models import AuditEvent, Outcome

_SENTENCES = {
    "article.create": gettext_lazy("%(who)s created it."),
    "article.import": gettext_lazy("%(who)s imported it."),
    "article.save": gettext_lazy("%(who)s saved it."),
    "article.submit": gettext_lazy("%(who)s submitted it for review."),
    "article.approve": gettext_lazy("%(who)s approved it."),
    "article.send_back": gettext_lazy("%(who)s sent it back."),
    "article.schedule": gettext_lazy("%(who)s scheduled it for %(time)s."),
    "article.reschedule": gettext_lazy("%(who)s moved it to %(time)s."),
    "article.amend": gettext_lazy("%(who)s amended it, for %(time)s."),
    "article.unschedule": gettext_lazy("%(who)s unscheduled it."),
    "article.publish": gettext_lazy("%(who)s published it."),
    "article.return": gettext_lazy("The publisher returned it: a check failed."),
    "article.set_expiry": gettext_lazy("%(who)s changed its timed withdrawal."),
    "article.expire": gettext_lazy("Its timed withdrawal took effect."),
    "article.withdraw": gettext_lazy("%(who)s withdrew it."),
    "article.trash": gettext_lazy("%(who)s moved it to the trash."),
    "article.restore": gettext_lazy("%(who)s restored it from the trash."),
    "article.restore_revision": gettext_lazy("%(who)s restored an earlier version."),
    "article.discard_changes": gettext_lazy("%(who)s discarded its unpublished changes."),
}


def by_publisher(event: AuditEvent) -> bool:
    """Whether this is a slot being kept, and not a person publishing."""
    return event.action == "article.publish" and event.result == Outcome.PUBLISHED


def sentence(event: AuditEvent) -> str:
    facts = {"who": event.actor, "time": zoned(event.planned_at) if event.planned_at else ""}
    if by_publisher(event):
        return _("The publisher published it, as planned for %(time)s.") % facts
    known = _SENTENCES.get(event.action)
    return str(known) % facts if known else f"{event.actor}: {event.action}"


def changed_fields(event: AuditEvent) -> list[str]:
    """The labels of the fields that it changed. A first version changes none."""
    names = event.details.get("fields", []) if event.expected_version else []
    return [label_of(name) or name for name in names]
