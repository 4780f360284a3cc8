import numpy as np
import pytest

from memdash.core import MemdashError
from memdash.cost.bills import Bill
from memdash.report.memo.decision import Constraints, decide
from memdash.report.memo.verdict import verdict_of
from tests.runs import outcome, results, run_of


def bill(memory, monthly_usd, **fields):
    return Bill(memory, 1, 1, requests=1, so_far={"off": np.array([monthly_usd])}, **fields)


def scores(**hits):
    """Each memory finds the first so many of 100 questions."""
    patterns = {memory: "+" * count + "-" * (100 - count) for memory, count in hits.items()}
    return run_of(*(each for name, marks in patterns.items() for each in results(name, marks)))


RUN = scores(history=100, rag=60, graph=90)
BILLS = [bill("history", 900), bill("rag", 100), bill("graph", 200)]


@pytest.mark.parametrize(
    ("constraints", "headline"),
    [
        (Constraints(60), "Use Vector RAG."),
        (Constraints(61), "Use Context graph."),
        (Constraints(90, max_cost=200), "Use Context graph."),
        (Constraints(91), "Use Full history."),
        (Constraints(91, max_cost=899), "No memory meets the constraints."),
        (Constraints(0, max_cost=99), "No memory meets the constraints."),
    ],
)
def test_the_cheapest_that_meets_the_constraints_is_recommended(constraints, headline):
    assert verdict_of(decide(RUN, BILLS, constraints)).headline == headline


def test_a_cheaper_rival_within_chance_is_too_close_to_call():
    decision = decide(scores(rag=79, graph=81), BILLS, Constraints(80))
    assert verdict_of(decision).headline == "Context graph and Vector RAG are too close to call."


def test_at_the_same_cost_the_more_accurate_wins():
    bills = [bill("rag", 1000), bill("graph", 1001)]
    assert decide(scores(rag=60, graph=90), bills, Constraints(50)).choice.memory == "graph"


def test_a_ceiling_or_a_prompt_that_is_too_long_is_never_recommended():
    run = scores(**{"history": 100, "graph-oracle": 100, "graph": 90})
    bills = [bill("history", 1, overflow_turn=7), bill("graph-oracle", 1), bill("graph", 200)]
    assert decide(run, bills, Constraints()).choice.memory == "graph"


def test_without_labels_nothing_is_recommended():
    decision = decide(run_of(outcome("rag", 1, None)), BILLS, Constraints(0))
    assert (decision.choice, verdict_of(decision).kind) == (None, "unscored")


@pytest.mark.parametrize("fields", [{"min_accuracy": 101}, {"max_cost": float("nan")}])
def test_impossible_constraints_are_refused(fields):
    with pytest.raises(MemdashError):
        Constraints(**fields)
