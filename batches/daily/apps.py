from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DailyConfig(AppConfig):
    name = "batches.daily"
    verbose_name = _("Daily queue")
