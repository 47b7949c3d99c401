from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WatchConfig(AppConfig):
    name = "publishing.watch"
    verbose_name = _("Monitoring")
