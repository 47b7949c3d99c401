import pytest

from publishing.outbox import claims, delivery, standing
from publishing.outbox.claims import Result
from publishing.outbox.models import State
from tests.factories import published
from tests.publishing.outbox.conftest import deliver, rows, states


@pytest.fixture
def due(db, hook, time):
    published()
    return lambda: claims.due("webhook", time.now)


def test_of_two_workers_that_read_a_row_one_gets_it(due):
    ids = [row.pk for row in due()]
    assert [len(claims.take(due(), ids)) for _ in range(2)] == [1, 0]


def test_a_lapsed_claim_passes_on_and_its_old_holder_changes_nothing(due, time):
    (old,) = claims.take_next(due(), 1)
    time.advance(minutes=5)
    claims.recover_lapsed(time.now)
    (new,) = claims.take_next(due(), 1)
    claims.settle(old, Result(State.FAILED, "too late"))
    assert states("webhook") == ["pending"]
    claims.settle(new, Result(State.CONFIRMED, ""))
    assert states("webhook") == ["confirmed"]


def test_a_row_that_kills_every_worker_ends_with_a_person(due, time):
    while claims.take_next(due(), 1):
        time.advance(minutes=5)
        claims.recover_lapsed(time.now)
    assert (rows("webhook").get().attempts, states("webhook")) == (8, ["unknown"])


def test_a_stage_out_of_time_leaves_the_rest_unclaimed_for_the_next_pass(site, hook):
    for _ in range(3):
        published()
    assert delivery.run(seconds=0).stages["webhook"] == {"confirmed": 1}
    assert deliver()["stages"] == {"webhook": {"confirmed": 2}}


def test_watching_the_outbox_costs_two_statements(due, time, django_assert_num_queries):
    with django_assert_num_queries(2):
        assert (standing.backlog(), standing.troubles()) == (standing.Backlog(2, time.now), [])
