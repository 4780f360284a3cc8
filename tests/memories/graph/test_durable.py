import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.core import Call, Fact, ItemError, MemdashError, Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.memories.options import MemoryOptions
from tests.memories.graph.talk import stored_turns

# Reassigns one ticket over and over, and prints each turn once it is acknowledged.
WRITER = """
import sys
from memdash.core import Turn
from memdash.memories.graph.durable import DurableGraphMemory

path, writer, turns = sys.argv[1:]
print("ready", flush=True)
sys.stdin.readline()
with DurableGraphMemory(path) as memory:
    for count in range(1, int(turns) + 1):
        text = f"TICKET-12 is now assigned to agent-{writer}{count:04}."
        print(memory.append(Turn(count, "Planner", text)), text, flush=True)
"""
# Stops inside a transaction that has already spilled into the file.
STALLED_WRITER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
connection.execute("PRAGMA cache_size = 1")
connection.execute("INSERT INTO turns VALUES (99, zeroblob(1000000), 0)")
print("ready", flush=True)
sys.stdin.readline()
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.db"


@pytest.fixture
def start(path):
    processes = []

    def start_process(script, *arguments):
        command = [sys.executable, "-c", script, str(path), *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes.append(subprocess.Popen(command, text=True, **pipes))
        assert processes[-1].stdout.readline() == "ready\n"
        return processes[-1]

    yield start_process
    for process in processes:
        with process:
            process.kill()


def start_writers(start, turns):
    writers = [start(WRITER, number, turns) for number in range(1, 5)]
    for writer in writers:  # together, so that they race to create the file too
        print(file=writer.stdin, flush=True)
    return writers


def acknowledged(lines):
    pairs = (line.removesuffix("\n").split(" ", 1) for line in lines if line.endswith("\n"))
    return [(int(number), text) for number, text in pairs]


def assert_one_current_value(memory, path):
    turns, facts = stored_turns(path), memory.facts()
    assert len(facts) == len(turns)
    assert [fact.turn for fact in facts if fact.superseded_at is None] == [turns[-1].number]


@pytest.mark.parametrize("options", [MemoryOptions(), MemoryOptions(graph_cap=40)])
def test_it_recalls_as_the_graph_in_memory_does_across_restarts(path, options):
    scenario = next(each for each in bundled_scenarios() if each.collection == "chat")
    in_memory, durable = GraphMemory(options), DurableGraphMemory(path, options)
    for entry in scenario.entries:
        if isinstance(entry, Turn):
            in_memory.observe(entry)
            durable.observe(entry)
        else:
            assert list(durable.recall(entry.text)) == list(in_memory.recall(entry.text))
        if entry.number % 40 == 0:
            durable.close()
            durable = DurableGraphMemory(path, options)
    with durable:
        assert durable.facts() == in_memory.facts() != []
        assert list(durable.contents()) == list(in_memory.contents())
        assert stored_turns(path) == list(scenario.turns)


def test_every_field_survives(path):
    noon = datetime(2026, 3, 2, 12, tzinfo=timezone(timedelta(hours=2)))
    turn = Turn(5, "É", "東京\0\ud800'\n", noon, "s1", "tool", "why", "act", "done", "")
    turn = replace(turn, calls=(Call("find", '{"id": 7}', "call_2"),), call_id="call_1")
    with DurableGraphMemory(path) as memory:
        memory.observe(turn)
        assert stored_turns(path) == [replace(turn, at=datetime(2026, 3, 2, 10))]


def test_two_handles_see_each_other_and_share_no_number(path):
    with DurableGraphMemory(path) as one, DurableGraphMemory(path) as other:
        assert one.append(Turn(1, "Planner", "Quillfish uses MySQL.")) == 1
        assert [fact.object for fact in one.facts()] == ["MySQL"]
        assert other.append(Turn(1, "Reviewer", "Quillfish now uses Postgres.")) == 2
        assert [(f.object, f.superseded_at) for f in one.facts()] == [
            ("MySQL", 2),
            ("Postgres", None),
        ]


def test_a_custom_extractor_is_asked_once_and_may_fail(path):
    calls = Counter()

    class Extractor:
        def extract(self, turn):
            calls[turn.text] += 1
            if "Redis" in turn.text:
                raise ItemError("The model refused.")
            return [Fact("Larkspur", "SINGS", "Arias", turn.number)]

    with DurableGraphMemory(path, MemoryOptions(extractor=Extractor())) as memory:
        memory.observe(Turn(1, "Planner", "Lalala."))
        with pytest.raises(ItemError, match="refused"):
            memory.observe(Turn(1, "Planner", "Quillfish uses Redis."))
        written = memory.facts()
    with DurableGraphMemory(path) as memory:
        assert memory.facts() == written
    assert [(fact.turn, fact.object) for fact in written] == [(1, "Arias"), (2, "Redis")]
    assert set(calls.values()) == {1}


@pytest.mark.parametrize("turn", [Turn(1, "Planner", None), Turn(1, "Planner", "Hi", "Monday")])
def test_a_turn_that_could_not_be_replayed_is_refused(path, turn):
    with DurableGraphMemory(path) as memory:
        with pytest.raises(MemdashError, match="Turn 1"):
            memory.observe(turn)
        assert stored_turns(path) == []


def test_a_changed_byte_is_noticed(path):
    with DurableGraphMemory(path) as memory:
        memory.observe(Turn(1, "Planner", "The primary is node-4401."))
    path.write_bytes(path.read_bytes().replace(b"4401", b"4402"))
    with DurableGraphMemory(path) as memory, pytest.raises(MemdashError, match="is damaged"):
        memory.recall("Which is the primary?")


def test_a_damaged_file_takes_no_turn(path):
    with DurableGraphMemory(path) as memory:
        memory.observe(Turn(1, "Planner", "Hello there."))
    path.write_bytes(damaged := path.read_bytes().replace(b"Hello", b"Jello"))
    with DurableGraphMemory(path) as memory, pytest.raises(MemdashError, match="is damaged"):
        memory.observe(Turn(2, "Planner", "More."))
    assert path.read_bytes() == damaged


def test_four_processes_write_at_once(path, start):
    writers = start_writers(start, turns=25)
    with DurableGraphMemory(path) as memory:
        while any(writer.poll() is None for writer in writers):
            assert sum(fact.superseded_at is None for fact in memory.facts()) <= 1
            time.sleep(0.01)
        assert [writer.returncode for writer in writers] == [0] * 4
        written = acknowledged(line for writer in writers for line in writer.stdout)
        assert len(written) == 100
        assert [(turn.number, turn.text) for turn in stored_turns(path)] == sorted(written)
        assert_one_current_value(memory, path)


def test_killed_writers_lose_no_acknowledged_turn(path, start):
    writers = start_writers(start, turns=9_999)
    lines = []
    for writer in writers:
        lines += [writer.stdout.readline() for _ in range(5)]
        writer.kill()
        lines += writer.stdout
    with DurableGraphMemory(path) as memory:
        stored = {(turn.number, turn.text) for turn in stored_turns(path)}
        assert len(acknowledged(lines)) >= 20
        assert set(acknowledged(lines)) <= stored
        assert_one_current_value(memory, path)


def test_a_kill_in_the_middle_of_a_write_is_rolled_back(path, start):
    first = Turn(1, "Planner", "Quillfish uses MySQL.")
    with DurableGraphMemory(path) as memory:
        memory.observe(first)
    size = path.stat().st_size
    writer = start(STALLED_WRITER)
    writer.kill()
    writer.wait()
    assert path.stat().st_size > size
    with DurableGraphMemory(path) as memory:
        assert stored_turns(path) == [first]
        assert memory.append(first) == 2
