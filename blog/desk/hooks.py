"""How the layers above add what only they know to the desk's pages.

A receiver returns a sentence, a list of sentences, or None. It reads, and writes nothing.
"""

from datetime import datetime

from django.dispatch import Signal

from blog.models import Article

# Why a slot might not be kept. Sent wherever scheduling is offered and after it is done, with
# `article` (None for one that is new, or for several) and `at` (None until a time is chosen).
scheduling_warnings = Signal()

# Facts to show beside an article's state. Sent with `article`.
article_notes = Signal()


def warnings_for(article: Article | None, at: datetime | None) -> list[str]:
    return _sentences(scheduling_warnings, article=article, at=at)


def notes_on(article: Article) -> list[str]:
    return _sentences(article_notes, article=article)


def _sentences(signal: Signal, **facts: object) -> list[str]:
    answers = (answer for _receiver, answer in signal.send(Article, **facts) if answer)
    return [
        str(s) for answer in answers for s in (answer if isinstance(answer, list) else [answer])
    ]
