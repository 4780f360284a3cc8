"""Large input: rounds, set-ups that are dropped, and the sample."""

import pytest

from memdash.cost.pricing import Pricing
from memdash.decision import search as searching
from memdash.decision.plan import plan_for
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.replay.spec import Spec
from memdash.report.decision.caveats import caveats
from tests.sweep.test_settings import coding_log


def decided(logs, memories=(), **options):
    plan, constraints = plan_for(logs, Spec(), Pricing(), memories=memories), Constraints(90)
    sweep = searching.search(logs, plan, Pricing(), constraints, jobs=1, **options)
    return Decision(sweep, points_of(sweep, Pricing()), constraints)


def figures(decision):
    return {each.set_up: decision.figures(each) for each in decision.points}


@pytest.fixture
def small_rounds(monkeypatch):
    for name in ("ROUNDS_PAST", "_FIRST_ROUND"):
        monkeypatch.setattr(searching, name, 20_000)


def test_rounds_give_the_figures_of_one_pass(request):
    logs = [coding_log(5 + n % 4, pause=20, name=str(n)) for n in range(10)]
    at_once = decided(logs, everything=True)
    request.getfixturevalue("small_rounds")
    sizes = []
    in_rounds = decided(logs, arrived=lambda so_far: sizes.append(len(so_far.scenarios)))
    assert figures(in_rounds) == figures(at_once)
    assert sizes == sorted(sizes) and 0 < sizes[0] < sizes[-1] < 10


def test_past_the_stated_size_a_sample_decides_and_says_so(small_rounds, monkeypatch):
    monkeypatch.setattr(searching, "SAMPLE_PAST", 100_000)
    monkeypatch.setattr(searching, "_FEWEST_TO_STOP", 16)
    logs = [coding_log(5 + n % 2, pause=20, name=str(n)) for n in range(40)]
    sampled, whole = decided(logs), decided(logs, everything=True)
    assert 16 <= len(sampled.sweep.scenarios) < len(whole.sweep.scenarios) == 40
    assert sampled.choice.set_up == whole.choice.set_up
    assert "of 40 sessions" in " ".join(caveats(sampled, Pricing()))
    assert "sample" not in " ".join(caveats(whole, Pricing()))


def test_set_ups_that_cannot_win_are_dropped_and_the_choice_stays(small_rounds, monkeypatch):
    monkeypatch.setattr("memdash.decision.plan._SENSIBLE", ("window", "clearing"))
    logs = [coding_log(7, reach=4, agent="own", name=str(n)) for n in range(18)]
    raced, whole = decided(logs), decided(logs, everything=True)
    assert len(raced.points) < len(whole.points)
    assert raced.choice.set_up == whole.choice.set_up
    assert "were dropped early" in " ".join(caveats(raced, Pricing()))
    assert len(decided(logs[:17], memories=("window", "clearing")).points) == len(whole.points)
