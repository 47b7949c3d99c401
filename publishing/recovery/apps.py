from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RecoveryConfig(AppConfig):
    name = "publishing.recovery"
    verbose_name = _("Recovery")

    def ready(self) -> None:
        from blog.signals import public_change
        from publishing.recovery import journal

        public_change.connect(journal.on_public_change)
