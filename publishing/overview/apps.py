from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps
from django.utils.translation import gettext_lazy as _


class OverviewConfig(AppConfig):
    default = True
    name = "publishing.overview"
    verbose_name = _("Overview")


class AdminConfig(admin_apps.SimpleAdminConfig):
    """Stands for `django.contrib.admin`. The URLconf, not start-up, discovers its pages."""

    default_site = "publishing.overview.site.Site"
