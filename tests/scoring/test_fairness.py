"""No memory can see a label, and no trick earns a score."""

import os
import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Query
from memdash.conversation.parse import parse_scenario
from memdash.core import Snippet, Turn
from memdash.memories import registry
from memdash.memories.registry import is_built_in, memory_kinds
from memdash.replay.context import fit
from memdash.replay.spec import Spec
from memdash.report.caveats import failures
from memdash.sweep.compare import run_benchmark
from memdash.text import estimate_tokens
from tests.sweeping import sweep_budgets

CHAT = next(each for each in bundled_scenarios() if each.name == "db_outage")
ARTICLE = [each for each in bundled_scenarios() if each.collection == "article"]
CONTESTANTS = tuple(
    name
    for name, kind in memory_kinds().items()
    if is_built_in(name) and not (kind.ceiling or kind.needs_embeddings)
)


def contexts(scenario):
    outcomes = run_benchmark([scenario], Spec(CONTESTANTS)).outcomes
    return {(each.memory, each.turn): each.context for each in outcomes}


def with_queries(change):
    entries = (change(each) if isinstance(each, Query) else each for each in CHAT.entries)
    return replace(CHAT, entries=tuple(filter(None, entries)))


def test_changing_or_removing_labels_changes_no_context():
    bare = replace(with_queries(lambda q: Query(q.number, q.speaker, q.text)), labels=())
    scrambled = replace(
        with_queries(lambda q: replace(q, query_type="join", ground_truth="Pell")),
        labels=tuple(replace(each, subject=each.object, object="Pell") for each in CHAT.labels),
    )
    assert contexts(CHAT) == contexts(bare) == contexts(scrambled)


def test_asking_changes_nothing():
    last = CHAT.queries[-1]
    alone = contexts(with_queries(lambda query: query if query is last else None))
    assert alone.items() <= contexts(CHAT).items()


class Empty:
    def __init__(self):
        self.turns = []

    def observe(self, turn):
        self.turns.append(turn)

    def recall(self, question):
        return []

    def contents(self):
        return []


class Giant(Empty):
    def recall(self, question):
        text = "\n".join(turn.line for turn in self.turns)
        return [Snippet(text, tuple(turn.number for turn in self.turns))]


class FalseCitations(Empty):
    def recall(self, question):
        return [Snippet("It is all in here.", tuple(turn.number for turn in self.turns))]


def plugged_in(name):
    return registry.load_plugins([f"tests.scoring.test_fairness:{name}"])


@pytest.mark.parametrize(("trick", "most"), [("Empty", 0), ("FalseCitations", 0), ("Giant", 2)])
def test_tricks_gain_nothing(trick, most):
    """The giant snippet is cut to the budget, which holds the first few turns."""
    run = run_benchmark([CHAT], Spec(plugged_in(trick), budget=100))
    answerable = [each for each in run.outcomes if not each.unanswerable]
    assert {each.error for each in answerable} == {None}
    assert sum(each.evidence_found for each in answerable) <= most
    assert sum(each.correct for each in answerable) <= most
    assert all(estimate_tokens("\n".join(each.context)) <= 100 for each in answerable)


def test_a_miss_gets_the_first_cause_that_fits():
    spec = Spec((*plugged_in("Empty"), "rag", "history"), budget=8, context_limit=300)
    causes = {name: set() for name in spec.memories}
    for outcome in run_benchmark([CHAT], spec).outcomes:
        causes[outcome.memory].add(outcome.cause)
    assert list(causes.values())[:2] == [
        {"not_stored", None},
        {"not_retrieved", "over_budget", None},
    ]
    assert "error" in causes["history"]


def test_a_sweep_gives_what_separate_runs_give():
    spec = Spec(("rag", "graph", "window"))
    for budget, swept in sweep_budgets([CHAT], spec, [32, 256]).items():
        alone = run_benchmark([CHAT], replace(spec, budget=budget))
        assert [replace(o, latency_ms=0) for o in swept.outcomes] == [
            replace(o, latency_ms=0) for o in alone.outcomes
        ]


def test_the_hash_seed_changes_nothing():
    script = (
        "from tests.scoring.test_fairness import *\n"
        "run = run_benchmark([CHAT], Spec(CONTESTANTS))\n"
        "print(ascii([replace(each, latency_ms=0) for each in run.outcomes]))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text("ab \n", min_size=1, max_size=60), st.none() | st.integers(1, 4))),
    st.integers(1, 60),
    st.randoms(use_true_random=False),
    st.sampled_from([estimate_tokens, len]),
)
def test_a_context_fits_its_budget_in_turn_order(said, budget, random, count):
    turns = {
        number: Turn(number, "A", text, day and datetime(2026, 1, day))
        for number, (text, day) in enumerate(said, 1)
    }
    ranked = random.sample([Snippet.of(turn) for turn in turns.values()], len(turns))
    context = fit(ranked, turns, budget, count)
    assert count("\n".join(context.lines)) <= budget
    sources = [snippet.sources for snippet in context.snippets if snippet.sources]
    assert sources == sorted(sources)


def test_a_date_line_marks_each_change_of_day():
    turns = {n: Turn(n, "A", "x", datetime(2026, 1, day)) for n, day in ((1, 5), (2, 5), (3, 6))}
    lines = fit(map(Snippet.of, reversed(turns.values())), turns, 50).lines
    assert lines == ("[2026-01-05]", "A: x", "A: x", "[2026-01-06]", "A: x")


def test_the_article_protocol_follows_its_own_rules():
    outcomes = run_benchmark(ARTICLE, Spec(protocol="article")).outcomes
    by_memory = {name: [o for o in outcomes if o.memory == name] for name in Spec().memories}
    assert [each.answer for each in by_memory["graph"]] == [
        query.ground_truth for scenario in ARTICLE for query in scenario.queries
    ]
    assert all(
        len(each.context) <= 3 and each.answer == each.context[0] for each in by_memory["rag"]
    )
    first, second = by_memory["history"][:2]
    assert any(first.question in line for line in second.context)


@pytest.mark.parametrize(
    ("needed", "sent"),
    [
        ({"text": "Yes"}, {"text": "Yesterday was long."}),
        ({"text": "Yes"}, {"text": "Yes, but not that one."}),
        ({"text": "The mock server uses port 80"}, {"text": "The mock server uses port 8080"}),
        ({"text": "Deploy.", "outcome": "failed"}, {"text": "Deploy.", "outcome": "ok"}),
    ],
)
def test_another_turn_that_starts_the_same_is_no_evidence(needed, sent):
    turns = [{**needed, "fact_id": "f"}, sent, {"text": "Well?", "required_fact_ids": ["f"]}]
    scenario = parse_scenario({"turns": [{"speaker": "Ana", **turn} for turn in turns]})
    budget = estimate_tokens(scenario.turns[1].line)
    history, window = run_benchmark([scenario], Spec(("history", "window"), budget)).outcomes
    assert window.context == (scenario.turns[1].line,)
    assert (history.evidence_found, window.evidence_found) == (True, False)


@pytest.mark.parametrize("memory", ["rag", "bm25", "rag-2hop", "graph", "notes"])
@pytest.mark.parametrize(("said", "asked"), [("The old beast", "Pike"), ("Pike", "the old beast")])
def test_an_alias_helps_every_memory_both_ways(memory, said, asked):
    turns = [
        {"speaker": "Ana", "text": f"{said} is owned by Team Elm.", "fact_id": "f"},
        {"speaker": "Bo", "text": f"Who runs {asked}?", "required_fact_ids": ["f"]},
    ]
    scenario = parse_scenario({"aliases": {"the old beast": "Pike"}, "turns": turns})
    assert run_benchmark([scenario], Spec((memory,))).outcomes[0].evidence_found


def test_a_graph_that_was_handed_no_triples_is_marked():
    def warnings(scenario):
        return failures(run_benchmark([scenario], Spec(protocol="article")))

    unlabelled = tuple(replace(each, subject=None) for each in ARTICLE[0].labels)
    assert "there are none in 1 conversation" in warnings(replace(ARTICLE[0], labels=unlabelled))[0]
    assert warnings(ARTICLE[0]) == []
