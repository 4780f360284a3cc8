from collections import Counter

import pytest

from memdash.conversation.parse import parse_scenario
from memdash.memories.search.memory import SearchMemory
from memdash.questions.generator import Settings, generate
from memdash.replay.spec import Spec
from memdash.report.stress.charts import sweep_chart
from memdash.report.stress.text import Flip, flip_sentence, flips, rates
from memdash.scoring.run import Run
from memdash.scoring.summary import summarise
from memdash.studies import stress
from memdash.sweep.compare import run_benchmark
from tests.browser import navigate, settle, visit
from tests.runs import outcome


def sweep_of(**hits):
    """A budget sweep in which each memory finds the first so many of 20 questions."""
    steps = []
    for budget, counts in zip(stress.BUDGETS, zip(*hits.values(), strict=True), strict=False):
        outcomes = tuple(
            outcome(memory, turn, found=turn < count)
            for memory, count in zip(hits, counts, strict=True)
            for turn in range(20)
        )
        steps.append(stress.Step(str(budget), Run(Spec(tuple(hits)), (), outcomes)))
    return stress.Sweep("budget", "evidence", tuple(steps))


def test_a_flip_is_the_first_step_with_the_new_order():
    sweep = sweep_of(graph=[10, 12, 12, 12], rag=[4, 12, 20, 20])
    assert flips(sweep) == [Flip(2, "rag", "graph", too_close=False)]
    assert flip_sentence(sweep) == "Vector RAG passes Context graph at 256 tokens."
    assert sweep_chart(sweep).layout.shapes[0].x0 == 1.5


def test_a_flip_by_one_question_is_too_close_to_call():
    assert "too close to call" in flip_sentence(sweep_of(graph=[10, 10], rag=[9, 11]))


def test_a_change_of_leader_is_told_first_and_every_flip_is_listed():
    sweep = sweep_of(graph=[18, 18, 10], rag=[4, 9, 20], window=[8, 1, 1])
    assert flip_sentence(sweep) == (
        "Vector RAG passes Context graph at 256 tokens. "
        "Vector RAG passes Sliding window at 128 tokens."
    )
    unchallenged = sweep_of(graph=[18, 18], rag=[4, 12], window=[8, 1])
    assert flip_sentence(unchallenged).startswith(
        "Of the memories that keep to the budget, Context graph is never behind. Vector RAG passes"
    )


def test_passing_full_history_is_not_said_to_leave_the_leader_unchanged():
    sweep = sweep_of(history=[10, 10], graph=[2, 20])
    assert flip_sentence(sweep) == "Context graph passes Full history at 128 tokens."


def test_many_flips_are_told_in_few_sentences():
    sweep = sweep_of(graph=[0, 20, 0, 20, 0], rag=[10] * 5, window=[10] * 5)
    told = flip_sentence(sweep)
    assert told.startswith("Context graph passes Vector RAG and Sliding window at 128 tokens.")
    assert (told.count("passes"), told[-38:]) == (3, "The chart has 4 more changes of place.")


def test_a_tie_is_no_flip():
    sweep = sweep_of(graph=[15, 20, 20], rag=[2, 20, 19])
    assert flips(sweep) == []
    assert flip_sentence(sweep).endswith("leads clearly at 1 of 3 steps.")
    assert "too close to call at every step" in flip_sentence(sweep_of(graph=[5, 6], rag=[5, 5]))


def test_a_ceiling_is_not_ranked():
    assert flips(sweep_of(**{"graph-oracle": [1, 20], "rag": [9, 9]})) == []


@pytest.mark.parametrize("measure", ["evidence", "answered"])
def test_a_budget_sweep_ingests_once_and_agrees_with_a_plain_run(measure, monkeypatch):
    scenarios, seen = [generate(Settings(1, 120, noise=0.5))], Counter()
    plain = summarise(run_benchmark(scenarios, Spec(("rag",), budget=128)))["rag"]
    observe = SearchMemory.observe
    monkeypatch.setattr(
        SearchMemory,
        "observe",
        lambda self, turn: seen.update([turn.number]) or observe(self, turn),
    )
    sweep = stress.budget_sweep(scenarios, Spec(("rag",), protocol="article"), measure)
    assert set(seen.values()) == {1}
    assert rates(sweep)["rag"][stress.BUDGETS.index(128)] == plain.rate(measure)


def test_in_a_long_turn_a_sweep_needs_only_the_sentence_with_the_answer():
    chatter = [f"Shelf {number} was dusted and counted this morning." for number in range(60)]
    report = " ".join([*chatter[:30], "The spare key is kept in the blue tin.", *chatter[30:]])
    asked = {"required_fact_ids": ["key"], "ground_truth": "blue tin"}
    turns = [
        {"speaker": "Ann", "text": report, "fact_id": "key"},
        {"speaker": "Bob", "text": "Where is the spare key kept?", **asked},
    ]
    scenarios = [parse_scenario({"turns": turns})]
    sweep = stress.budget_sweep(scenarios, Spec(("rag",)), "evidence")
    assert rates(sweep)["rag"][stress.BUDGETS.index(256)].share == 1


def test_the_sweeps_vary_what_they_say():
    sweeps = stress.stress_sweeps(Spec(("history", "window")), "evidence")
    shares = {
        axis: {memory: [rate.share for rate in curve] for memory, curve in rates(sweep).items()}
        for axis, sweep in sweeps.items()
    }
    assert all(set(curves["history"]) == {1} for curves in shares.values())
    assert [step.label for step in sweeps["hops"].steps] == ["1", "2", "3"]
    assert shares["budget"]["window"] == sorted(shares["budget"]["window"])
    assert (shares["distance"]["window"][0], shares["distance"]["window"][-1]) == (1, 0)


def test_the_page_sweeps_and_generates(page):
    visit(page, "/stress?stress_turns=120")
    assert page.locator(".js-plotly-plot").count() == 4
    page.get_by_role("button", name="Generate and add").click()
    page.get_by_text("Every page now uses it").wait_for()
    settle(page)
    page.get_by_text("Sweep the budget on the selected conversations").click()
    page.get_by_text("Token budget, selected conversations").wait_for()
    navigate(page, "Overview")
    assert "generated_seed1" in page.get_by_test_id("stSidebar").inner_text()
