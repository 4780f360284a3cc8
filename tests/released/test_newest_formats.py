"""The files that today's formats wrote. Never rewrite one: raise the format, and add a file."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from zlib import decompress

from memdash.conversation.write import to_json
from memdash.importers.load import load_path
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.store.run_format import encode
from memdash.store.runs import list_runs, load_run, runs_path
from memdash.store.workspace import Workspace
from tests.memories.graph.talk import stored_turns

HERE = Path(__file__).parent
(PARCELS,) = load_path(HERE / "scenario-3.json").scenarios


def test_a_scenario_file_of_format_3():
    asked, second, first = PARCELS.turns[1:4]
    assert [call.id for call in asked.calls] == [first.call_id, second.call_id] == ["c1", "c2"]
    assert (asked.inherited, PARCELS.turns[5].compaction.summary_tokens) == (True, 120)
    assert PARCELS.turns[6].usage.fast
    assert (PARCELS.written_by, PARCELS.session_key) == ("claude-code", "s-1")
    assert (PARCELS.sub_agent, PARCELS.succeeded, PARCELS.wants_hindsight) == (True, False, True)
    assert PARCELS.queries[0].own_quotes == ("the café",)
    assert json.loads(to_json([PARCELS])) == json.loads((HERE / "scenario-3.json").read_bytes())


def test_saved_runs_of_format_3():
    shutil.copy(HERE / "runs-3.sqlite", runs_path())
    assert [(each.name, each.terms) for each in list_runs()] == [("#1 · Parts", {"volume": "777"})]
    run = load_run(1)
    (scenario,) = run.scenarios
    assert replace(scenario, hindsight=()) == PARCELS
    assert scenario.hindsight[0].sources == ((4, 0, 87),)
    lost = {each.memory: each.lost for each in run.outcomes if each.hindsight}
    assert lost == {"history": (), "window": ("values", "source")}


def test_a_new_field_in_a_run_needs_a_new_format():
    """Even one with a default, which an older memdash would lose without a word."""
    shutil.copy(HERE / "runs-3.sqlite", runs_path())
    with closing(sqlite3.connect(runs_path())) as connection:
        (stored,) = connection.execute("SELECT run FROM runs").fetchone()
    assert json.loads(decompress(encode(load_run(1)))) == json.loads(decompress(stored))


def test_a_durable_graph_of_format_3(tmp_path):
    with DurableGraphMemory(path := shutil.copy(HERE / "graph-3.sqlite", tmp_path)) as memory:
        assert [(each.line, each.calls, each.call_id) for each in stored_turns(path)] == [
            (each.line, each.calls, each.call_id) for each in PARCELS.turns
        ]
        assert any("DP-70331" in each.text for each in memory.recall("Which depot?"))


def test_workspaces_of_format_2(tmp_path):
    path = Path(shutil.copy(HERE / "workspaces-2.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE workspaces SET used_on = date('now')")  # or it has expired
    workspace = Workspace(path, "the secret")
    assert workspace.conversations() == {"parcels": PARCELS}
    assert workspace.value("volume") == "777"
