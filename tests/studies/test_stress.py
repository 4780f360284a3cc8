from collections import Counter

from memdash.conversation.parse import parse_scenario
from memdash.memories.search.memory import SearchMemory
from memdash.questions.generator import Settings, generate
from memdash.replay.spec import Spec
from memdash.report.stress import headline, rates
from memdash.scoring.summary import summarise
from memdash.studies import stress
from memdash.sweep.compare import run_benchmark
from tests.sweeping import sweep_budgets


def test_a_budget_sweep_ingests_once_and_agrees_with_a_plain_run(monkeypatch):
    scenarios, seen = [generate(Settings(1, 120, noise=0.5))], Counter()
    plain = summarise(run_benchmark(scenarios, Spec(("rag",), budget=128)))["rag"]
    observe = SearchMemory.observe
    monkeypatch.setattr(
        SearchMemory,
        "observe",
        lambda self, turn: seen.update([turn.number]) or observe(self, turn),
    )
    runs = sweep_budgets(scenarios, Spec(("rag",)), (64, 128, 256))
    assert set(seen.values()) == {1}
    assert summarise(runs[128])["rag"].evidence == plain.evidence


def test_in_a_long_turn_a_sweep_needs_only_the_sentence_with_the_answer():
    chatter = [f"Shelf {number} was dusted and counted this morning." for number in range(60)]
    report = " ".join([*chatter[:30], "The spare key is kept in the blue tin.", *chatter[30:]])
    asked = {"required_fact_ids": ["key"], "ground_truth": "blue tin"}
    turns = [
        {"speaker": "Ann", "text": report, "fact_id": "key"},
        {"speaker": "Bob", "text": "Where is the spare key kept?", **asked},
    ]
    scenarios = [parse_scenario({"turns": turns})]
    runs = sweep_budgets(scenarios, Spec(("rag",)), (64, 256))
    assert summarise(runs[256])["rag"].evidence.share == 1


def test_the_sweeps_vary_what_they_say():
    sweeps = stress.stress_sweeps(Spec(("history", "window")))
    shares = {
        axis: {memory: [rate.share for rate in curve] for memory, curve in rates(sweep).items()}
        for axis, sweep in sweeps.items()
    }
    assert all(set(curves["history"]) == {1} for curves in shares.values())
    assert list(sweeps["hops"]) == ["1", "2", "3"]
    assert headline(sweeps["noise"]).endswith("for Sliding window.")
