from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from blog.models import Article

admin.site.site_header = admin.site.site_title = settings.SITE_NAME


@admin.register(Article)
class ArticleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["title", "status", "updated_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        return Article.objects.visible_to(request.user)

    def has_add_permission(self, request: HttpRequest, obj: Article | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
