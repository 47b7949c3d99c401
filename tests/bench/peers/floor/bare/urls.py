from django.db import connection
from django.http import HttpResponse
from django.urls import path

PAGE = b"x" * 10_000


def page(request):
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        cursor.fetchone()
    return HttpResponse(PAGE)


urlpatterns = [path("", page)]
