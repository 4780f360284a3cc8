from dataclasses import replace

import pytest

import memdash
from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for, suitable_budgets
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.paths import app_folder
from memdash.replay.spec import Spec
from memdash.report.decision.losses import losses_of
from memdash.scoring.summary import summarise
from memdash.sweep.compare import run_benchmark
from memdash.sweep.plan import with_tests
from memdash.sweep.running import try_all
from memdash.text import estimate_tokens
from tests.bills import bills_of


def start_of(scenario, turns):
    labels = tuple(label for label in scenario.labels if label.turn <= turns)
    return replace(scenario, entries=scenario.entries[:turns], labels=labels)


LOG = start_of(bundled_agent_logs()[0], 40)
CHAT = start_of(next(each for each in bundled_scenarios() if each.name == "db_outage"), 85)


def points_for(scenarios, spec=None, pricing=None, measure="evidence", jobs=1, **choices):
    pricing = pricing or Pricing()
    plan = plan_for(scenarios, spec or Spec(), pricing, measure=measure, **choices)
    swept = try_all(with_tests(scenarios, plan.spec), plan, jobs=jobs)
    return swept, points_of(swept, pricing, measure)


@pytest.mark.parametrize(
    ("scenario", "spec", "pricing", "measure", "memories"),
    [
        (LOG, Spec(), Pricing(), "evidence", ()),
        (CHAT, Spec(), Pricing(upkeep=True), "evidence", ("compaction", "graph", "window+graph")),
        (CHAT, Spec(context_limit=300), Pricing(context_limit=300), "answered", ("bm25",)),
    ],
)
def test_a_point_has_the_figures_of_run_and_cost(scenario, spec, pricing, measure, memories):
    _, points = points_for([scenario], spec, pricing, measure, memories=memories, budgets=(90, 600))
    assert any(0 < point.share < 1 for point in points)
    for point in (each for each in points if each.set_up.memory != "as-logged"):
        alone = point.set_up.applied(spec)
        (summary,) = summarise(run_benchmark([scenario], alone)).values()
        (bill,) = bills_of([scenario], alone, pricing)
        assert point.rate == summary.rate(measure), point.set_up
        assert point.bill.monthly_usd == pytest.approx(bill.monthly_usd), point.set_up


def test_a_memory_that_fails_costs_the_others_nothing():
    def broken():
        raise RuntimeError("No licence.")

    found = memdash.decide(
        app_folder() / "scenarios" / "support_escalation.json",
        memories=["window", broken],
        budgets=[900],
        min_accuracy=0,
    )
    assert found.points.set_index("memory")["excluded"].dropna().to_dict() == {"broken": "Failed"}
    assert found.choice and "No licence." in found.finding


def test_workers_give_the_same_points():
    def figures(jobs):
        _, points = points_for([LOG, CHAT], jobs=jobs, memories=("window", "bm25"), budgets=(200,))
        return [(point.set_up, point.rate, point.usd) for point in points]

    assert figures(2) == figures(1)


@pytest.mark.parametrize("scenario", [LOG, CHAT, start_of(CHAT, 2)])
def test_the_budgets_run_from_tiny_to_nearly_all(scenario):
    whole = sum(estimate_tokens(turn.line) for turn in scenario.turns)
    budgets = suitable_budgets([scenario])
    assert 1 <= budgets[0] <= whole / 8
    assert 0.65 * whole <= budgets[-1] <= whole


def test_it_names_a_value_that_was_lost_and_where_it_stood():
    decision = Decision(*points_for([LOG], memories=("window",), budgets=(60,)), Constraints(0))
    decision = replace(decision, points=decision.points[1:2])
    loss = losses_of(decision).examples[0]
    value = loss.what.removeprefix("The agent needed ").split()[0].rstrip(",")
    assert any(
        value in LOG.turn_by_number[turn].body and value in line for turn, line in loss.sources
    )
    assert value not in repr(losses_of(decision, text=False))
