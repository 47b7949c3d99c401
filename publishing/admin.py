"""Pausing and resuming in the admin."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from blog import clock
from blog.actors import Actor, Right
from blog.desk import refusals
from blog.desk.page_admin import PageAdmin, admin_page
from blog.errors import Refused
from blog.models import Slot
from blog.models.article import sees_all_articles
from blog.models.slot import EDITOR_PLAN
from publishing import pauses, resuming
from publishing.models import Pause
from publishing.publisher import run_pass
from publishing.resuming import Missed

_SHOWN = 200


class PauseForm(forms.Form):
    batch = forms.ChoiceField(label=_("What to pause"), required=False, choices=lambda: _pausable())
    reason = forms.CharField(label=_("Reason"), max_length=pauses.MAX_REASON)


class ResumeForm(forms.Form):
    expect = forms.CharField(widget=forms.HiddenInput, max_length=64)
    missed = forms.ChoiceField(
        label=_("What becomes of them"), choices=Missed.choices, widget=forms.RadioSelect
    )
    reason = forms.CharField(label=_("Reason"), max_length=pauses.MAX_REASON, required=False)


def pause(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request.user)
    form = PauseForm(initial={"batch": request.GET.get("batch", Pause.SITE)})
    if request.method == "POST":
        actor.require(Right.SCHEDULE)
        if (form := PauseForm(request.POST)).is_valid():
            pauses.pause(actor, **form.cleaned_data)
            messages.success(request, gettext("Paused. Nothing is cancelled."))
            return redirect(request.path)
    return admin_page(
        request,
        "publishing/pauses.html",
        title=gettext("Pause and resume"),
        pauses=Pause.objects.order_by("plan"),
        form=form if actor.has(Right.SCHEDULE) else None,
    )


def resume(request: HttpRequest, pause_id: int) -> HttpResponse:
    actor = Actor.of(request.user)
    actor.require(Right.SCHEDULE)
    paused = get_object_or_404(Pause, pk=pause_id)
    missed = resuming.missed_slots(paused.plan, clock.now())
    shown = resuming.fingerprint_of(missed)
    # Where more has been missed since the page was drawn, it is shown again and asks again.
    current = request.POST.get("expect") == shown
    form = ResumeForm(request.POST if current else None, initial={"expect": shown})
    if not missed:
        del form.fields["missed"]
    if request.method == "POST" and not current:
        messages.warning(request, gettext("More slots have passed meanwhile. Still paused."))
    if form.is_valid():
        try:
            messages.success(request, _resume(actor, paused, **form.cleaned_data))
            return redirect("admin:publishing_pause_changelist")
        except Refused as refusal:
            refusals.show_on(form, refusal)
    slots = Slot.objects.filter(pk__in=[slot.pk for slot in missed[:_SHOWN]])
    return admin_page(
        request,
        "publishing/resume.html",
        title=gettext("Resume"),
        pause=paused,
        missed=slots.select_related("article").defer("article__body").order_by("due_at", "slug"),
        count=len(missed),
        form=form,
    )


def _resume(actor: Actor, paused: Pause, *, expect: str, reason: str, missed: str = "") -> str:
    decision = Missed(missed) if missed else None
    done = resuming.resume(actor, batch=paused.plan, missed=decision, reason=reason, expect=expect)
    published = 0
    if decision == Missed.PUBLISH:
        published = run_pass(batch=paused.plan or None).counts["published"]
    said = gettext(
        "Resumed. Published in the database: %(published)d. Moved: %(moved)d. "
        "Skipped: %(skipped)d. Back in the queue: %(requeued)d."
    )
    return said % (done.counts | {"published": published}) if decision else gettext("Resumed.")


def _pausable() -> list[tuple[str, str]]:
    waiting = (
        Slot.objects.open().exclude(plan__startswith=EDITOR_PLAN).values_list("plan", flat=True)
    )
    batches = sorted(waiting.distinct())
    return [(Pause.SITE, gettext("The whole site")), *((batch, batch) for batch in batches)]


@admin.register(Pause)
class PauseAdmin(PageAdmin):
    routes = [("changelist", "", pause), ("resume", "<int:pause_id>/resume/", resume)]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return sees_all_articles(request.user)
