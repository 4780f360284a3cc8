"""The files here are what each format wrote. Add one for a new format, and never rewrite one."""

import shutil
from datetime import datetime
from pathlib import Path

from memdash.core import Turn
from memdash.importers.load import load_path
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.replay.spec import Spec
from memdash.store.runs import list_runs, load_run, runs_path
from tests.memories.graph.talk import stored_turns

HERE = Path(__file__).parent
TURNS = (
    Turn(1, "Planner", "Billing uses MySQL.", datetime(2026, 3, 2, 10, 4), "spring"),
    Turn(
        2,
        "Agent",
        "Migrated the café ledger.",
        role="assistant",
        thought="It is slow.",
        action="migrate",
        outcome="success",
        feedback="Good.",
    ),
    Turn(3, "Planner", "Billing now uses Postgres.", datetime(2026, 6, 9, 9), "summer"),
)


def test_a_scenario_file_of_format_1():
    (scenario,) = load_path(HERE / "scenario-1.json").scenarios
    (query,) = scenario.queries
    assert scenario.turns == TURNS
    assert (scenario.system, scenario.aliases) == ("Be brief.", (("the invoicer", "Billing"),))
    assert (query.stale_fact_ids, query.also_accept) == (("f1",), ("PostgreSQL",))


def test_saved_runs_of_format_1():
    shutil.copy(HERE / "runs-1.sqlite", runs_path())
    assert [each.name for each in list_runs()] == ["#1 · Before the move"]
    run = load_run(1)
    assert run.spec == Spec(budget=64, many_valued=(("OWNS", True),))
    assert run.scenarios == load_path(HERE / "scenario-1.json").scenarios
    assert [(each.memory, each.answer) for each in run.outcomes] == [
        (memory, "Postgres") for memory in ("history", "rag", "graph")
    ]
    assert run.outcomes[2].context[-1] == "Planner: Billing now uses Postgres."


def test_a_durable_graph_of_format_1(tmp_path):
    with DurableGraphMemory(shutil.copy(HERE / "graph-1.sqlite", tmp_path)) as memory:
        assert tuple(stored_turns(tmp_path / "graph-1.sqlite")) == TURNS
        assert [fact.object for fact in memory.facts() if fact.superseded_at] == ["MySQL"]
