import pytest

from blog import lifecycle
from publishing.publisher import run_pass
from tests.factories import SYSTEM, approved, seen
from tests.records import outcomes


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("hours", "ended"),
    [
        ((2, 3), ["expired", "cancelled"]),
        ((3, 2), ["cancelled", "expired"]),
        ((2, 2), ["cancelled", "expired"]),
    ],
)
def test_of_a_group_the_first_by_time_and_slug_expires_and_cancels_the_rest(time, hours, ended):
    pair = [
        lifecycle.set_expiry(
            SYSTEM,
            **seen(approved(slug=slug, language=tag, translation_group="pair")),
            at=time.later(hours=after),
        )
        for slug, tag, after in zip("ba", ("en", "de"), hours, strict=True)
    ]
    versions = {article.pk: article.version for article in pair}
    lifecycle.schedule_together(SYSTEM, versions=versions, at=time.later(hours=1))
    time.advance(hours=4)
    run_pass()
    assert [outcome for article in pair for outcome in outcomes(article)] == ended
