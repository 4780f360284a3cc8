import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.replay.spec import Spec
from memdash.report.overview.ladder_text import ladder_document, ladder_finding, ladder_rows
from memdash.scoring.statistics import Comparison
from memdash.scoring.summary import summarise
from memdash.studies.ladder import STEPS, climb, gain_interval
from memdash.sweep.compare import run_benchmark
from tests.runs import outcome, results, run_of


def ladder_of(**hits):
    marks = {name.replace("_", "-"): "+" * n + "-" * (100 - n) for name, n in hits.items()}
    return climb(run_of(*(each for name in marks for each in results(name, marks[name]))))


def test_each_step_is_that_memorys_own_result():
    scenarios, spec = bundled_scenarios()[:2], Spec(("rag", "graph"), budget=48)
    ladder = climb(run_benchmark(scenarios, spec))
    direct = summarise(run_benchmark(scenarios, Spec(tuple(STEPS), budget=48)))
    assert [step.evidence for step in ladder.steps] == [direct[name].evidence for name in STEPS]
    gained = ladder.steps[-1].evidence.share - ladder.steps[0].evidence.share
    assert sum(step.gain.share for step in ladder.steps[1:]) == pytest.approx(gained)


def test_a_leading_graph_is_told_how_much_needs_no_graph():
    finding = ladder_finding(ladder_of(bm25=50, ranked=80, graph_links=50, graph=90))
    assert "gets 80% with no graph." in finding
    assert finding.endswith("The graph itself adds 10 points.")
    assert "may be chance" in ladder_finding(
        ladder_of(bm25=50, ranked=80, graph_links=50, graph=82)
    )
    assert ladder_finding(ladder_of(bm25=50, ranked=80, graph_links=50, graph=70)) == ""


def test_a_graph_that_finds_no_more_is_credited_for_the_old_values_it_leaves_out():
    sent_old = {"bm25": 20, "ranked": 16, "graph-links": 16, "graph": 4}
    outcomes = (
        outcome(memory, turn, True, 200 - 100 * (memory == "graph"), has_stale=turn < 20, **stale)
        for memory, count in sent_old.items()
        for turn in range(50)
        for stale in [{"stale_lines": (0,) * (turn < count)}]
    )
    ladder = climb(run_of(*outcomes))
    assert ladder_finding(ladder) == (
        "Ranked search (keywords, weighed by neighbours, speakers, dates and recency) gets 100% "
        "with no graph. The graph itself adds no evidence. Of 20 questions about a change, it "
        "sends an outdated value for 4, and Ranked search for 16."
    )
    assert [step["outdated_change"] for step in ladder_document(ladder)] == [None, -0.2, 0, -0.6]
    ranked = ladder_rows(ladder)[1]
    assert (ranked["Step"], ranked["Outdated value sent"]) == ("Ranked search", "80% (16/20)")


def test_there_is_no_ladder_without_the_graph():
    assert ladder_of(rag=50) is None


def test_the_interval_is_agresti_and_mins():
    # With half a count added to each cell: (10.5 - 2.5) / 102 ± 1.96 √(13 - 64/102) / 102.
    low, high = gain_interval(Comparison(10, 88, 2, 0.04, "exact"))
    assert (low, high) == pytest.approx((0.0108, 0.1460), abs=1e-4)
    assert gain_interval(Comparison(10, 88, 2, 0.2, "bootstrap", (-0.05, 0.1)))[0] == -0.05
