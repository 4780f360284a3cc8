"""Builds a graph from lines such as "Ana: Billing uses Redis."."""

from datetime import datetime

from memdash.core import Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.graph.durable import DurableGraphMemory
from memdash.memories.options import MemoryOptions


def graph_of(*lines, **options):
    """A line may be (day, text); one without a speaker is the Planner's."""
    memory = GraphMemory(MemoryOptions(**options))
    for number, line in enumerate(lines, 1):
        day, line = line if isinstance(line, tuple) else (None, line)
        speaker, _, text = line.partition(": ")
        if not text or " " in speaker:
            speaker, text = "Planner", line
        memory.observe(Turn(number, speaker, text, day and datetime.fromisoformat(day)))
    return memory


def stored_turns(path):
    """The turns of a durable graph's file, as a new handle takes them in."""
    turns = []
    with DurableGraphMemory(path, on_turn=turns.append) as memory:
        memory.facts()
    return turns


def standing(memory):
    return [
        (fact.subject, fact.object)
        for fact in memory.facts()
        if fact.superseded_at is None and not fact.negated
    ]


def recalled(memory, question):
    return [snippet.sources[0] for snippet in memory.recall(question)]
