from django.urls import path, re_path

from blog.api.v1 import api, docs, errors

urlpatterns = [
    re_path(rf"^api/v1/docs/({'|'.join(docs.FILES)})$", docs.file, name="api-docs-file"),
    path("api/v1/", api.urls),
    re_path(r"^api/", errors.no_such_route),
]
