from django.utils.translation import gettext_lazy as _

from blog.models import Slot


class Calendar(Slot):
    """Slots under another name, which gives the calendar its place in the admin's menu."""

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = verbose_name_plural = _("calendar")
