"""The actions that every site has."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from blog import lifecycle
from blog.actors import Actor, Right
from blog.desk import consequences, states
from blog.desk.actions import Action
from blog.desk.forms import ScheduleForm
from blog.desk.times import ZonedTimeField
from blog.models import Article, Review, Status


class NoteForm(forms.Form):
    note = forms.CharField(label=_("What should change?"), widget=forms.Textarea({"rows": 4}))


class ExpiryForm(forms.Form):
    at = ZonedTimeField(
        label=_("Withdraw on"),
        required=False,
        help_text=_("Leave it empty for no timed withdrawal."),
        if_past=_("That time has passed. Readers would lose the article at once."),
    )


class RestoreForm(forms.Form):
    slug = forms.CharField(
        label=_("New slug"),
        required=False,
        help_text=_("Only where another article has taken its address."),
    )
    detach = forms.BooleanField(
        label=_("Drop its old addresses and its translation group"), required=False
    )


class RevisionForm(forms.Form):
    revision = forms.IntegerField(min_value=1, max_value=2**31 - 1, widget=forms.HiddenInput)


def _publish(actor: Actor, **write: Any) -> Article:
    return lifecycle.publish(actor, approve=actor.has(Right.APPROVE), **write)


def _schedule(actor: Actor, **write: Any) -> Article:
    return lifecycle.schedule(actor, approve=actor.has(Right.APPROVE), **write)


def _restore(actor: Actor, *, slug: str, detach: bool, **write: Any) -> Article:
    fields: dict[str, Any] = {"aliases": [], "translation_group": ""} if detach else {}
    return lifecycle.restore(actor, fields=fields | ({"slug": slug} if slug else {}), **write)


def _has_news(article: Article) -> bool:
    """Whether the working copy is something that readers do not have."""
    live = article.status == Status.PUBLISHED
    return not article.trashed_at and (not live or states.has_unpublished_changes(article))


ACTIONS = [
    Action(
        name="submit",
        label=_("Submit for review"),
        done=_("Submitted for review."),
        run=lifecycle.submit,
        says=consequences.submitting,
        applies=lambda a: _has_news(a) and a.review != Review.SUBMITTED,
        writes=True,
        on_page=False,
    ),
    Action(
        name="approve",
        label=_("Approve"),
        done=_("Approved."),
        run=lifecycle.approve,
        says=consequences.approving,
        applies=lambda a: not a.trashed_at and (a.review or not a.approved_fingerprint),
        rights=(Right.APPROVE,),
        on_page=False,
    ),
    Action(
        name="send_back",
        label=_("Send back"),
        done=_("Sent back."),
        run=lifecycle.send_back,
        says=consequences.sending_back,
        applies=lambda a: a.review == Review.SUBMITTED or (a.approved_fingerprint and _has_news(a)),
        rights=(Right.APPROVE,),
        form=NoteForm,
        releases_group=True,
    ),
    Action(
        name="publish",
        label=_("Publish now"),
        done=_("Published in the database."),
        run=_publish,
        says=consequences.publishing,
        applies=_has_news,
        rights=(Right.SCHEDULE,),
        moves_group=True,
        on_page=False,
    ),
    Action(
        name="schedule",
        label=_("Schedule"),
        run=_schedule,
        says=consequences.scheduling,
        applies=lambda a: a.scheduled_at or _has_news(a),
        rights=(Right.SCHEDULE,),
        form=ScheduleForm,
        schedules=True,
        moves_group=True,
        on_page=False,
    ),
    Action(
        name="schedule_together",
        label=_("Schedule translations together"),
        run=lifecycle.schedule_together,
        says=lambda a: _("It goes out with the others, or none does. It must be approved first."),
        rights=(Right.SCHEDULE,),
        form=ScheduleForm,
        schedules=True,
        together=True,
        on_page=False,
    ),
    Action(
        name="unschedule",
        label=_("Unschedule"),
        done=_("Unscheduled."),
        run=lifecycle.unschedule,
        says=consequences.unscheduling,
        applies=lambda a: a.scheduled_at,
        rights=(Right.SCHEDULE,),
        moves_group=True,
    ),
    Action(
        name="discard_changes",
        label=_("Discard changes"),
        done=_("The working copy is what readers have."),
        run=lifecycle.discard_changes,
        says=consequences.discarding,
        applies=states.has_unpublished_changes,
        writes=True,
        destructive=True,
        releases_group=True,
    ),
    Action(
        name="expiry",
        label=_("Timed withdrawal"),
        done=_("The timed withdrawal is as you set it."),
        run=lifecycle.set_expiry,
        says=consequences.expiring,
        rights=(Right.SCHEDULE,),
        form=ExpiryForm,
        time_of=lambda a: a.expires_at,
    ),
    Action(
        name="withdraw",
        label=_("Withdraw"),
        done=_("Withdrawn."),
        run=lifecycle.withdraw,
        says=consequences.withdrawing,
        applies=lambda a: a.status == Status.PUBLISHED,
        rights=(Right.SCHEDULE,),
        destructive=True,
        releases_group=True,
    ),
    Action(
        name="trash",
        label=_("Move to the trash"),
        done=_("Moved to the trash."),
        run=lifecycle.trash,
        says=consequences.trashing,
        applies=lambda a: not a.trashed_at and a.status != Status.PUBLISHED,
        writes=True,
        destructive=True,
        releases_group=True,
    ),
    Action(
        name="restore",
        label=_("Restore from the trash"),
        done=_("Restored."),
        run=_restore,
        says=consequences.restoring,
        applies=lambda a: a.trashed_at,
        writes=True,
        form=RestoreForm,
    ),
    Action(
        name="restore_revision",
        label=_("Restore this version"),
        done=_("The earlier text is saved as a new version."),
        run=lifecycle.restore_revision,
        says=consequences.restoring_revision,
        writes=True,
        form=RevisionForm,
        in_list=False,
        on_page=False,
        releases_group=True,
    ),
]
