"""Getting the result of one recorded request, and checking it against the site."""

import time

from blog.api import schemas
from blog.api.client.handoff import Attempt
from blog.api.client.remote import Declined, NoAnswer, Remote
from blog.errors import SystemFailure

# Seconds to wait before each further try, after a lost answer.
PAUSES = (0.5, 2.0)


def result_of(remote: Remote, attempt: Attempt, *, may_have_left: bool) -> schemas.Article:
    """Ask for the write's result where it may have one, and else send the request as it stands."""
    pauses = iter(PAUSES)
    while True:
        try:
            first = remote.result_of(attempt.write_id) if may_have_left else None
            return first or remote.write(attempt.method, attempt.path, attempt.body)
        except NoAnswer as silence:
            if (pause := next(pauses, None)) is None:
                raise NoAnswer(
                    f"{silence} It is not known whether the write was saved. "
                    "Run the same push again to settle it."
                ) from None
        may_have_left = True
        time.sleep(pause)


def read_back(remote: Remote, attempt: Attempt, written: schemas.Article) -> schemas.Article:
    """The article as it is now. Raises where the site does not hold what was sent."""
    answered = f"The site answered that it saved version {written.version}"
    try:
        article = remote.article(written.id)
    except (NoAnswer, Declined) as error:
        raise SystemFailure(f"{answered}, but reading it back failed. {error}") from None
    if article is None or article.version < written.version:
        seen = f"version {article.version}" if article else "no article"
        raise SystemFailure(f"{answered}, but reading it back gave {seen}.")
    # Where someone has written since, the answer is the only evidence of this version.
    stored = (article if article.version == written.version else written).content.as_fields()
    if wrong := [name for name, value in stored.items() if attempt.body.get(name, value) != value]:
        raise SystemFailure(f"{answered}, but these differ from the file: {', '.join(wrong)}.")
    return article
