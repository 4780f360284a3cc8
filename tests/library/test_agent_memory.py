"""An agent's memory under threads, with tool calls, and with arguments that are wrong."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memdash import AgentMemory, MemdashError, MemoryOptions
from memdash.conversation.model import Scenario
from memdash.core import Turn
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.replay.spec import Spec
from memdash.sweep.compare import ask


@pytest.fixture(params=["in memory", "on disk"])
def memory(request, tmp_path):
    path = tmp_path / "graph.sqlite" if request.param == "on disk" else None
    with closing(AgentMemory("graph", path=path)) as opened:
        yield opened


def test_tasks_in_threads_lose_no_turn_and_recall_their_own(memory):
    def work(number):
        fact = f"TICKET-{number} is assigned to agent-{number}."
        turn = memory.observe("Planner", fact)
        assert f"Planner: {fact}" in memory.recall(f"Who is TICKET-{number} assigned to?")
        return turn

    async def together():
        return await asyncio.gather(*(asyncio.to_thread(work, n) for n in range(100, 160)))

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(1) as pool:  # Playwright may have a loop running in this thread
            assert sorted(pool.submit(asyncio.run, together()).result()) == list(range(1, 61))
    finally:
        sys.setswitchinterval(usual)
    assert sorted(fact.turn for fact in memory.facts()) == list(range(1, 61))


@pytest.mark.parametrize(
    "call",
    [
        {"name": "get_order", "arguments": {"id": "A-17"}},
        {
            "id": "c1",
            "type": "function",
            "function": {"name": "get_order", "arguments": '{"id":"A-17"}'},
        },
    ],
)
def test_a_tool_call_is_recalled(memory, call):
    memory.observe("Agent", "", role="assistant", calls=[call])
    assert memory.recall("Which order?") == ['Agent: [call: get_order {"id": "A-17"}]']


def test_a_stored_result_names_its_call(tmp_path):
    path = tmp_path / "graph.sqlite"
    call = {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": "{}"}}
    with AgentMemory("graph", path=path) as memory:
        memory.observe("Agent", "", role="assistant", calls=[call])
        memory.observe("get_order", "Late.", role="tool", call_id="c1")
    read = []
    with closing(DurableGraphMemory(path, MemoryOptions(), read.append)) as file:
        file.facts()
    assert read[0].calls[0].id == read[1].call_id == "c1"


def test_passages_are_joined_as_in_the_comparison():
    text = " ".join(f"The kiln on floor {n} fires glazed tiles until dawn." for n in range(40))
    memory = AgentMemory("bm25", budget=400)
    memory.observe("Ann", text)
    talk = Scenario("talk", (Turn(1, "Ann", text),))
    (compared,) = ask(talk, "Which kiln?", Spec(("bm25",), 400), 1)
    assert memory.recall("Which kiln?") == list(compared.context)


@pytest.mark.parametrize(
    "use",
    [
        lambda memory: memory.observe("Ann", None),
        lambda memory: memory.observe("Ann", "Hi", at=[2026]),
        lambda memory: memory.observe("Ann", "Hi", calls="get_order"),
        lambda memory: memory.observe("Ann", "Hi", calls=7),
        lambda memory: memory.observe("Ann", "Hi", calls=[{"name": "f", "input": {"id": 7}}]),
        lambda memory: memory.recall(None),
        lambda memory: memory.recall("Who?", budget="64"),
        lambda memory: (memory.close(), memory.observe("Ann", "Hi")),
        lambda _: AgentMemory("graph", path=7),
        lambda _: AgentMemory("graph", system=["Be brief."]),
        lambda _: AgentMemory("graph", budget="64"),
        lambda _: AgentMemory("graph", aliases=7),
        lambda _: AgentMemory(None),
    ],
)
def test_a_wrong_use_is_a_memdash_error(memory, use):
    with pytest.raises(MemdashError):
        use(memory)


def test_a_closed_file_recalls_nothing(tmp_path):
    memory = AgentMemory("graph", path=tmp_path / "graph.sqlite")
    memory.close()
    with pytest.raises(MemdashError, match="was closed"):
        memory.recall("Who?")
