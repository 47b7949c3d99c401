from django.urls import path
from django.views.i18n import set_language

from blog.desk.views import sharing

urlpatterns = [
    path("admin/language/", set_language, name="set_language"),
    path("preview/<str:token>/", sharing.open_link, name="preview_link"),
    # Django would add a missing slash by a permanent redirect, which browsers keep.
    path("preview/<str:token>", sharing.open_link),
    path("preview/<str:token>/<str:name>", sharing.open_link, name="preview_link_file"),
]
