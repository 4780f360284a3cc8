import numpy as np
import pytest

from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError
from memdash.cost.bills import Bill
from memdash.decision.interval import Tally
from memdash.decision.points import Point
from memdash.decision.rule import Constraints, Decision
from memdash.replay.spec import SetUp, Spec
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.words import figures_of, verdict_of
from memdash.sweep.results import Sweep


def decided(points, conversations=200, suggested=False, **constraints):
    """Each point is (memory, budget, tests passed, USD), at one test a conversation."""
    query = Query(1, "User", "Why?", suggested=suggested)
    scenarios = tuple(Scenario(str(number), (query,)) for number in range(conversations))

    def point(memory, budget, passed, usd, overflow_turn=None):
        marks = (np.arange(conversations) < passed).astype(int)
        spent = {"off": np.array([usd])}
        return Point(
            set_up=SetUp(memory, budget),
            marks=marks,
            tally=Tally(marks, np.ones(conversations, int)),
            bill=Bill(memory, 1, 1, requests=1, so_far=spent, overflow_turn=overflow_turn),
        )

    sweep = Sweep(scenarios, Spec(), {})
    return Decision(sweep, tuple(point(*each) for each in points), Constraints(**constraints))


HISTORY = ("history", None, 200, 690)
POINTS = [HISTORY, ("rag", 500, 120, 100), ("rag", 900, 110, 150), ("clearing", 12_000, 192, 410)]


@pytest.mark.parametrize(
    ("constraints", "verdict", "memory"),
    [
        ({"min_accuracy": 50}, "use", "rag"),
        ({"min_accuracy": 59}, "use", "clearing"),  # rag scores 60%, which is not surely 59%
        ({"min_accuracy": 90, "max_cost": 410}, "use", "clearing"),
        ({"min_accuracy": 97}, "use", "history"),
        ({"min_accuracy": 97, "max_cost": 689}, "none_meets", None),
        ({"min_accuracy": 0, "max_cost": 99}, "none_meets", None),
        ({"min_accuracy": 95, "max_cost": 500}, "not_enough_tests", None),
        ({"min_accuracy": 100}, "not_enough_tests", None),
    ],
)
def test_the_cheapest_whose_lower_end_meets_the_minimum_is_chosen(constraints, verdict, memory):
    decision = decided(POINTS, **constraints)
    assert (decision.verdict, decision.choice and decision.choice.set_up.memory) == (
        verdict,
        memory,
    )
    assert verdict_of(decision).headline


def test_the_headline_has_the_saving_the_score_and_the_bill():
    assert verdict_of(decided(POINTS)).headline == (
        "Clear old tool results above 12,000 tokens: it saves 41%, with evidence found for 96% of "
        "questions, in 200 conversations. That is $410 in place of $690, for 1 session a month at "
        "your prices."
    )


def test_suggested_questions_are_named_in_the_headline():
    assert "favour keyword search" in verdict_of(decided(POINTS, suggested=True)).headline


def test_the_frontier_leaves_out_what_costs_more_for_less():
    assert [point.usd for point in decided(POINTS).frontier] == [100, 410, 690]


def test_a_cheaper_rival_within_chance_is_too_close_to_call():
    decision = decided([("rag", 500, 170, 100), ("graph", 500, 173, 200)])
    assert (decision.verdict, decision.choice.set_up.memory) == ("too_close", "graph")
    assert "Too close to call against Vector RAG" in verdict_of(decision).reason


def test_the_simpler_architecture_wins_a_tie():
    tied = [("graph", 500, 199, 1000), ("window", 500, 190, 1005)]
    assert decided(tied).choice.set_up.memory == "window"
    assert decided([*tied, ("graph", 400, 190, 900)]).choice.set_up == SetUp("graph", 400)


def test_a_ceiling_or_a_prompt_that_is_too_long_is_never_chosen():
    points = [("history", None, 200, 1, 7), ("graph-oracle", 9, 200, 1), ("graph", 9, 190, 200)]
    assert decided(points).choice.set_up.memory == "graph"


def test_an_unproven_leader_is_in_the_headline_and_ringed():
    decision = decided([("graph", 9, 5, 100), ("rag", 9, 1, 50)], conversations=5)
    assert figures_of(decision.leader, decision) in verdict_of(decision).headline
    (ring,) = accuracy_against_cost(decision).select_traces({"name": "Best so far, not proven"})
    assert ring.x == (decision.leader.usd,)
    assert any("do prove 56%" in note for note in verdict_of(decision).notes)
    assert decision.requiring(56).choice and not decision.requiring(57).choice


def test_the_chart_names_the_choice_once_the_sweep_is_over():
    decision = decided([("graph", 9, 40, 100), ("rag", 9, 1, 50)], conversations=40)

    def names(**options):
        notes = accuracy_against_cost(decision, **options).layout.annotations
        return [note.y for note in notes if "Context graph" in note.text]

    assert (names(), names(final=False)) == ([decision.choice.share], [])


def test_five_questions_are_not_enough_and_as_many_more_as_it_says_are():
    def on(tests):
        return decided([("graph", 9, tests, 100), ("rag", 9, 1, 50)], conversations=tests)

    assert (on(5).verdict, on(5).choice) == ("not_enough_tests", None)
    more = on(5).more_tests.tests
    assert f"about {more} more questions" in verdict_of(on(5)).reason
    assert (on(5 + more).verdict, on(3 + more).verdict) == ("use", "not_enough_tests")


@pytest.mark.parametrize("fields", [{"min_accuracy": 101}, {"max_cost": float("nan")}])
def test_impossible_constraints_are_refused(fields):
    with pytest.raises(MemdashError):
        Constraints(**fields)
