import numpy as np
import pytest

from memdash.decision.interval import Tally
from memdash.scoring.statistics import wilson


def lower(hits, totals):
    return Tally(np.array(hits), np.array(totals)).interval[0]


def test_at_one_test_a_conversation_it_is_wilsons():
    assert lower([1] * 27 + [0] * 3, [1] * 30) == pytest.approx(wilson(27, 30)[0])


def test_tests_that_fail_together_count_as_one():
    together = lower([20] * 27 + [0] * 3, [20] * 30)
    assert together == pytest.approx(wilson(27, 30)[0])
    assert lower([18] * 30, [20] * 30) > together + 0.1


def test_one_conversation_proves_little_however_long():
    assert lower([10_000], [10_000]) < wilson(5, 5)[0]


@pytest.mark.parametrize("conversations", [3, 10, 40])
def test_the_lower_end_is_seldom_above_the_truth(conversations):
    random, truth = np.random.default_rng(conversations), 0.85
    too_high = 0
    for _ in range(400):
        totals = random.integers(2, 30, conversations)
        hits = random.binomial(totals, random.beta(9 * truth, 9 * (1 - truth), conversations))
        too_high += lower(hits, totals) > truth
    assert too_high / 400 < 0.06
