from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "blog.accounts"
    verbose_name = _("Accounts")

    def ready(self) -> None:
        from blog.accounts import roles

        post_migrate.connect(roles.after_migrate)
