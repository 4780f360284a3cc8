import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from memdash.scoring.statistics import Rate, compare, sign_test, wilson

quick = settings(derandomize=True, max_examples=60, deadline=None)
counts = st.integers(0, 3000)


def test_the_articles_16_of_18_spans_67_to_97_percent():
    assert wilson(16, 18) == pytest.approx((0.672, 0.969), abs=0.001)


@quick
@given(counts, counts.filter(bool))
def test_wilson_and_the_sign_test_agree_with_scipy(hits, misses):
    reference = binomtest(hits, hits + misses)
    assert wilson(hits, hits + misses) == pytest.approx(reference.proportion_ci(method="wilson"))
    assert sign_test(hits, misses) == pytest.approx(reference.pvalue)


def test_unscored_results_are_in_no_rate():
    assert str(Rate.of([True, None, False, True])) == "67% (2/3)"
    assert Rate.of([None]).share is None


def test_rounding_hides_neither_a_miss_nor_a_hit():
    assert [Rate(hits, 1000).percent for hits in (0, 1, 999, 1000)] == ["0%", "<1%", ">99%", "100%"]


@pytest.mark.parametrize(("wins", "too_close"), [(0, True), (5, True), (6, False)])
def test_six_straight_wins_are_the_fewest_that_count(wins, too_close):
    result = compare([("talk", True, False)] * wins + [("talk", True, True)] * 3)
    assert (result.wins, result.ties, result.losses) == (wins, 3, 0)
    assert (result.method, result.too_close) == ("exact", too_close)


def test_a_lead_from_one_conversation_of_many_is_too_close():
    others = [(f"talk {number}", True, True) for number in range(24)]
    result = compare([("odd", True, False)] * 15 + others)
    assert sign_test(result.wins, result.losses) < 0.001
    assert (result.method, result.too_close) == ("bootstrap", True)


def test_a_lead_across_conversations_stands_and_repeats():
    pairs = [(f"talk {number % 30}", True, number % 7 > 2) for number in range(90)]
    result = compare(pairs)
    assert not result.too_close
    assert 0 < result.interval[0] < result.difference < result.interval[1]
    assert compare(pairs) == result


def test_the_bootstrap_is_never_surer_than_the_exact_test():
    assert compare([(f"talk {number}", True, number >= 4) for number in range(25)]).too_close
