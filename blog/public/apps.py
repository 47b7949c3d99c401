from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PublicConfig(AppConfig):
    name = "blog.public"
    verbose_name = _("Readers' site")
