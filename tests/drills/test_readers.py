"""A change that lands between two statements of a reader's request."""

import itertools

import pytest

from blog import lifecycle
from tests.factories import SYSTEM, approved, seen
from tests.records import before_statement


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("kind", "address"), [("post", "/posts/{}/"), ("post", "/posts/新闻{}/"), ("page", "/{}/")]
)
def test_a_publication_in_mid_request_gives_the_old_answer_or_the_new(client, kind, address):
    """Above all no permanent redirect to the same address, which a browser would remember."""
    for nth in itertools.count():
        path = address.format(f"news-{nth}")
        article = approved(kind=kind, slug=path.split("/")[-2])
        numbers = itertools.count()
        with before_statement(
            lambda sql, numbers=numbers, nth=nth: next(numbers) == nth,
            lambda article=article: lifecycle.publish(SYSTEM, **seen(article)),
        ) as landed:
            assert client.get(path).status_code in (200, 404)
        if not landed:
            break
        assert client.get(path).status_code == 200
    assert nth > 3
