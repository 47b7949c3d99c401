"""Hands mail to the server in EMAIL_URL, and tells "not sent" from "perhaps sent"."""

import smtplib
from contextlib import suppress
from typing import Any, Self

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend

from publishing.outbox.claims import Result
from publishing.outbox.models import State

_SMTP = "django.core.mail.backends.smtp.EmailBackend"
_PERMANENT = 500


class _Watched(smtp.EmailBackend):
    """Notes when the message itself starts to leave. Until then no failure can deliver it."""

    handed_over = False

    def open(self) -> bool | None:
        opened = super().open()
        if opened:
            connection: Any = self.connection
            data = connection.data

            def watched(message: bytes) -> Any:
                self.handed_over = True
                return data(message)

            connection.data = watched
        return opened


class Mailer:
    """Keeps one connection for many messages, and opens another after any failure."""

    def __init__(self) -> None:
        self._backend: BaseEmailBackend = (
            _Watched() if settings.EMAIL_BACKEND == _SMTP else get_connection()
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def send(self, message: EmailMessage) -> Result:
        backend = self._backend
        if isinstance(backend, _Watched):
            backend.handed_over = False
        try:
            backend.open()
            backend.send_messages([message])
        except (OSError, ValueError) as error:
            self._close()
            return _judge(error, handed_over=getattr(backend, "handed_over", True))
        return Result(State.CONFIRMED, "accepted by the mail server")

    def _close(self) -> None:
        with suppress(OSError):
            self._backend.close()


def _judge(error: Exception, *, handed_over: bool) -> Result:
    """Only reply codes are recorded, because a server's own words quote the address."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code = min(code for code, _ in error.recipients.values())
        detail = f"the mail server refused the recipient with {code}"
        return Result(State.FAILED, detail, retry=code < _PERMANENT)
    if isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 400:
        detail = f"the mail server refused the message with {error.smtp_code}"
        return Result(State.FAILED, detail, retry=error.smtp_code < _PERMANENT)
    if handed_over:
        detail = "the mail server gave no answer to the message, and may have taken it"
        return Result(State.UNKNOWN, detail, silent=True)
    if isinstance(error, smtplib.SMTPResponseException):
        detail = f"the mail server refused the connection, login or sender with {error.smtp_code}"
    elif isinstance(error, OSError):
        detail = f"the mail server could not be reached ({type(error).__name__})"
    else:
        detail = "the message could not be made: look at EMAIL_FROM"
    return Result(State.FAILED, detail, retry=True, silent=True)
