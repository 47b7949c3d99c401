from functools import cache

from django.db import connection
from django.http import HttpResponse
from django.urls import path


@cache
def body(size):
    return b"x" * size


def page(request, size=10_000):
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        cursor.fetchone()
    return HttpResponse(body(size))


urlpatterns = [path("", page), path("<int:size>", page)]
