import pytest

from blog import clock
from publishing.outbox.models import Delivery, Subscriber
from tests.commands import manage
from tests.publishing.outbox.peers import MailServer, Receiver, Site


@pytest.fixture
def site(db, settings, time):
    with Site() as running:
        settings.SITE_URL = settings.SUBSCRIPTIONS_URL = running.url
        yield running


@pytest.fixture
def hook(settings):
    with Receiver() as running:
        settings.WEBHOOK_URLS = [f"{running.url}/hook?token=s3cret"]
        settings.WEBHOOK_ALLOW_PRIVATE = True
        yield running


@pytest.fixture
def cdn(settings):
    with Receiver() as running:
        settings.PURGE_URL = f"{running.url}/purge"
        yield running


@pytest.fixture
def smtp(settings):
    with MailServer() as running:
        settings.EMAIL_ENABLED = True
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", running.port
        yield running


def deliver(*flags):
    ran = manage("deliver", "--json", *flags)
    assert ran.code == 0, ran.out
    return ran.json


def subscriber(email, language=""):
    return Subscriber.objects.create(
        id=Subscriber.id_of(email), email=email, language=language, confirmed_at=clock.now()
    )


def rows(kind, **filters):
    return Delivery.objects.filter(kind=kind, **filters).order_by("pk")


def states(kind, **filters):
    return list(rows(kind, **filters).values_list("state", flat=True))


def mail_to(email):
    return rows("mail", recipient=Subscriber.id_of(email))
