"""The checker is evidence only if each of its queries can find something."""

import pytest
from django.db import connection

from blog.models import append_only
from publishing.publisher import run_pass
from tests.drills import checker
from tests.factories import scheduled, scheduled_pair

DAMAGE = [
    "UPDATE blog_slot SET due_at = '2030-01-01 00:00:00' WHERE closed_at IS NULL",
    "UPDATE blog_slot SET outcome = 'cancelled' WHERE outcome = 'published'",
    "DELETE FROM blog_searchentry",
    "UPDATE blog_article SET version = version + 1",
    "UPDATE blog_slot SET closed_at = '2020-01-01 00:00:00' WHERE outcome = 'published'",
    "UPDATE blog_article SET published_at = '2020-01-01 00:00:00' WHERE status = 'PUBLISHED'",
    "UPDATE blog_revision SET body = 'Other words' WHERE status = 'PUBLISHED'",
    "UPDATE blog_publication SET title = 'Another title'",
    "DELETE FROM outbox_delivery",
    "UPDATE blog_slot SET plan = slug",
]


@pytest.mark.django_db
def test_each_query_finds_the_damage_that_it_looks_for(time):
    append_only.remove()
    scheduled_pair(time.now), scheduled(time.later(days=1))
    run_pass()
    assert checker.faults() == {}

    found = set()
    for statement in DAMAGE:
        undo = connection.savepoint()
        with connection.cursor() as cursor:
            cursor.execute(statement)
        assert checker.faults(), statement
        found.update(checker.faults())
        connection.savepoint_rollback(undo)
    assert found == set(checker.FAULTS)
