from django.contrib import admin
from django.urls import path

from publishing.watch import probes, views

app_name = "watch"

urlpatterns = [
    path("healthz", probes.healthz, name="healthz"),
    path("metrics", probes.metrics, name="metrics"),
    path("admin/health/", admin.site.admin_view(views.status), name="status"),
    path("admin/health/test/", admin.site.admin_view(views.send_test_alert), name="test_alert"),
]
