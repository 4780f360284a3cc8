"""runs-2.sqlite and graph-2.sqlite are what those formats wrote. Never rewrite one."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from memdash.core import MemdashError, Turn
from memdash.importers.load import load_path
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.store.runs import list_runs, load_run, runs_path, save_run
from tests.memories.graph.talk import stored_turns

HERE = Path(__file__).parent
(BILLING,) = load_path(HERE / "scenario-1.json").scenarios
(REFUND,) = load_path(HERE / "scenario-2.json").scenarios


def test_saved_runs_of_format_2():
    shutil.copy(HERE / "runs-2.sqlite", runs_path())
    (saved,) = list_runs()
    assert (saved.name, saved.terms) == ("#1 · With calls", {"volume": "777"})
    run = load_run(1)
    (scenario,) = run.scenarios
    assert replace(scenario, hindsight=()) == replace(REFUND, dropped_tests=())
    assert [(each.memory, each.needs, each.evidence_found) for each in run.outcomes] == [
        ("history", ("A-17",), True),
        ("bm25", ("A-17",), True),
    ]


def test_a_run_of_format_1_holds_no_terms_and_its_file_takes_new_runs():
    shutil.copy(HERE / "runs-1.sqlite", runs_path())
    save_run(load_run(1), "Priced", {"volume": "5"})
    assert [each.terms for each in list_runs()] == [{"volume": "5"}, None]


def test_a_durable_graph_of_format_2(tmp_path):
    with DurableGraphMemory(shutil.copy(HERE / "graph-2.sqlite", tmp_path)) as memory:
        assert [(turn.text, turn.calls) for turn in stored_turns(tmp_path / "graph-2.sqlite")] == [
            (turn.text, turn.calls) for turn in (*BILLING.turns, *REFUND.turns)
        ]
        assert [fact.object for fact in memory.facts() if fact.superseded_at] == ["MySQL"]


def test_a_read_only_graph_of_format_1_is_read_and_left_as_it_is(tmp_path, monkeypatch):
    path = Path(shutil.copy(HERE / "graph-1.sqlite", tmp_path))
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write whatever the mode says
    with DurableGraphMemory(path) as memory:
        assert sum(bool(fact.superseded_at) for fact in memory.facts()) == 1
        with pytest.raises(MemdashError, match="may write to"):
            memory.observe(Turn(4, "Planner", "More."))
    assert path.read_bytes() == (HERE / "graph-1.sqlite").read_bytes()
