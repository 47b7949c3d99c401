"""Random histories of edits, queueing, pauses, passes and time, against a small model."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from blog.models import Outcome
from tests.drills.machine import Newsroom
from tests.drills.size import FULL, SEED, sized

# A mutant is to be caught, however long that takes, and nobody reads its shortest history.
HUNTING = "DRILLS_MUTANT" in os.environ
HISTORIES = 200 if HUNTING else sized(short=10, full=100)


@pytest.mark.django_db
def test_any_history_leaves_the_product_as_the_model_says(tell):
    options = settings(
        max_examples=HISTORIES,
        stateful_step_count=sized(short=30, full=40),
        derandomize=False,
        phases=[Phase.generate] if HUNTING else [Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(SEED)(lambda: Newsroom()), settings=options)
    assert Newsroom.tally["steps"] > HISTORIES
    if FULL:
        assert set(Outcome.values) - set(Newsroom.tally) == {Outcome.OPEN, Outcome.REPLACED}
    tell(histories=HISTORIES, **Newsroom.tally)
