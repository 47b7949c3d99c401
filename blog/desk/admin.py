"""Articles and the audit trail in the admin.

None of ModelAdmin's own views is routed. They save inside a transaction, delete, and count
rows, and an article changes through `blog.lifecycle` alone.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path

from blog.actors import Right
from blog.desk import actions, standard_actions
from blog.desk.views import (
    audit,
    bulk,
    editor,
    files,
    history,
    inspection,
    listing,
    merging,
    sharing,
)
from blog.models import Article, AuditEvent

admin.site.site_header = admin.site.site_title = settings.SITE_NAME

for action in standard_actions.ACTIONS:
    actions.register(action)


class _DeskAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    routes: list[tuple[str, str, Callable[..., Any]]]

    def get_urls(self) -> list[URLPattern]:
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        return [
            path(route, self._guarded(view), name=f"{prefix}_{name}")
            for name, route, view in self.routes
        ]

    def _guarded(self, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not self.has_view_permission(request):
                raise PermissionDenied
            return view(request, **arguments)

        return self.admin_site.admin_view(guarded, cacheable=view is files.show)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Any right over articles opens the desk. `visible_to` decides what is on it."""
        return any(map(request.user.has_perm, ["blog.view_article", *(r.value for r in Right)]))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Article)
class ArticleAdmin(_DeskAdmin):
    routes = [
        ("changelist", "", listing.articles),
        ("actions", "actions/", bulk.act),
        ("add", "add/", editor.edit),
        ("inspect_new", "inspect/", inspection.inspect),
        ("complete", "complete/", inspection.complete),
        ("upload", "files/", files.upload),
        ("file", "files/<str:name>", files.show),
        ("change", "<uuid:object_id>/change/", editor.edit),
        ("inspect", "<uuid:object_id>/inspect/", inspection.inspect),
        ("merge", "<uuid:object_id>/merge/", merging.settle),
        ("history", "<uuid:object_id>/history/", history.versions),
        ("revision", "<uuid:object_id>/history/<int:version>/", history.revision),
        ("share", "<uuid:object_id>/share/", sharing.links),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        return Article.objects.visible_to(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(Right.CREATE.value)


@admin.register(AuditEvent)
class AuditEventAdmin(_DeskAdmin):
    routes = [("changelist", "", audit.trail)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEvent]:
        return audit.visible_events(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request) or request.user.has_perm("blog.view_auditevent")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
