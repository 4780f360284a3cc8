"""The adapter against mem0 itself."""

import socket
from importlib.util import find_spec

import pytest

import memdash
from memdash.conversation.bundled import bundled_scenarios
from memdash.memories.plugins.mem0_adapter import Mem0Memory
from memdash.replay.spec import Spec
from memdash.report.style import label
from memdash.studies import conformance

# Not importorskip: the adapter has to be the one that imports it.
pytestmark = pytest.mark.skipif(not find_spec("mem0"), reason='needs the "mem0" extra')


def test_it_finds_a_turn_by_meaning_and_opens_no_connection(embedder, monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    memory = Mem0Memory(memdash.MemoryOptions(embedder=embedder))
    for number, text in enumerate(["Lunch is at noon.", "My puppy is called Rex.", "Hello."], 1):
        memory.observe(memdash.Turn(number, "Ana", text))
    assert memory.recall("What is her dog's name?")[0].sources == (2,)
    assert [snippet.sources for snippet in memory.contents()] == [(1,), (2,), (3,)]

    from mem0.memory import telemetry

    assert not telemetry.MEM0_TELEMETRY and not attempts


def test_it_passes_the_checks_and_says_what_it_is(embedder, monkeypatch):
    monkeypatch.setattr(conformance, "_HASH_SEEDS", ())
    checks = conformance.check_memory(bundled_scenarios()[0], Spec(("mem0",), embeddings=True))
    assert [check.problem for check in checks] == [None] * 5
    assert label("mem0") == "mem0 (vector store only)"
