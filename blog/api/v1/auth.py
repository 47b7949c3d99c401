"""Who holds the token."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Router
from ninja.security import HttpBearer

from blog.actors import Actor, Right
from blog.api import schemas
from blog.api.models import Token
from blog.api.v1.errors import answers

router = Router(tags=["account"])


class Bearer(HttpBearer):
    """The only way in. A session cookie counts for nothing here, so there is no CSRF to mind."""

    def __init__(self, *, note_use: bool = True) -> None:
        super().__init__()
        self._note_use = note_use

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = Token.find(token.strip())
        if found and self._note_use:
            found.note_use()
        return found.user if found else None


def user_of(request: HttpRequest) -> User:
    user: User = request.auth  # type: ignore[attr-defined]
    return user


def actor_of(request: HttpRequest) -> Actor:
    return Actor.of(user_of(request))


@router.get("/me", response=answers(schemas.Me))
def me(request: HttpRequest) -> schemas.Me:
    """The token's user, and their rights over articles."""
    actor = actor_of(request)
    return schemas.Me(username=actor.name, rights=[right for right in Right if actor.has(right)])
