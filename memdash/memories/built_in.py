"""The memories that ship with memdash. Adding one is its file, and an entry here."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

from memdash.memories.options import MemoryKind


def _call(path: str, *arguments: object) -> Any:
    # Imported on first use, so that a run pays only for the libraries that it needs.
    return resolve_name(f"memdash.memories.{path}")(*arguments)


def _kind(name: str, path: str, label: str, description: str, **traits: Any) -> MemoryKind:
    return MemoryKind(name, label, description, partial(_call, path), framed=True, **traits)


# What a log's agent really sent, compactions included. It is a point of a decision, and no memory.
AS_LOGGED = _kind(
    "as-logged",
    "history:HistoryMemory",
    "As logged",
    "The requests that the agent really sent.",
    look=("#5B6472", "star-square"),
    complexity=0,
    uncut=True,
    takes_budget=False,
)

# The colours follow Okabe and Ito's and Paul Tol's colour-blind-safe sets, in mid tones that show
# on a light and a dark page. So many hues cannot all be told apart, so each has a marker too.
BUILT_IN = (
    _kind(
        "history",
        "history:HistoryMemory",
        "Full history",
        "Sends the whole conversation again with every question.",
        look=("#8B94A3", "square"),
        advice="Keep full history",
        complexity=0,
        uncut=True,
        takes_budget=False,
    ),
    _kind(
        "rag",
        "search.memory:SearchMemory",
        "Vector RAG",
        "Searches, and sends the passages most like the question.",
        look=("#E69F00", "diamond"),
        complexity=4,
        retrieves=True,
    ),
    _kind(
        "graph",
        "graph:GraphMemory",
        "Context graph",
        "Searches, then follows links between facts, and leaves out outdated ones.",
        look=("#2483D6", "circle"),
        complexity=7,
        retrieves=True,
        model_roles=("extractor",),
    ),
    _kind(
        "window",
        "window:WindowMemory",
        "Sliding window",
        "Sends the newest turns that fit.",
        look=("#CC79A7", "triangle-left"),
        advice="Keep only the last {budget} tokens",
        complexity=1,
        sized_by_budget=True,
    ),
    _kind(
        "clearing",
        "clearing:ClearingMemory",
        "Clearing tool results",
        "Anthropic's rule: past the budget, blanks every tool result but the last three.",
        look=("#CC4455", "triangle-right"),
        advice="Clear old tool results above {budget} tokens",
        complexity=2,
        sized_by_budget=True,
        is_policy=True,
    ),
    _kind(
        "working-set",
        "working_set:WorkingSetMemory",
        "Working set",
        "Keeps every turn, and blanks the tool results that are outdated or long unused.",
        look=("#117733", "star-diamond"),
        advice="Keep a working set of {budget} tokens",
        complexity=3,
        sized_by_budget=True,
        is_policy=True,
    ),
    _kind(
        "compaction",
        "compaction:CompactionMemory",
        "Compaction",
        "Replaces old turns with a summary when the budget fills.",
        look=("#009E73", "triangle-down"),
        advice="Summarise old turns above {budget} tokens",
        complexity=3,
        sized_by_budget=True,
        model_roles=("summariser",),
        rule_based=True,
    ),
    _kind(
        "notes",
        "notes:NotesMemory",
        "Notes",
        "Writes, corrects and reads back small topic files.",
        look=("#999933", "pentagon"),
        complexity=7,
        retrieves=True,
        model_roles=("extractor",),
        rule_based=True,
    ),
    _kind(
        "reflective",
        "reflective:ReflectiveMemory",
        "Reflective",
        "Keeps episodes, reflects on them to form rules, and forgets trivia.",
        look=("#AA4499", "star"),
        complexity=8,
        retrieves=True,
        model_roles=("reflector",),
        rule_based=True,
    ),
    _kind(
        "bm25",
        "search.memory:bm25_memory",
        "BM25",
        "Keyword search over the passages.",
        look=("#D55E00", "x"),
        complexity=3,
        retrieves=True,
    ),
    _kind(
        "rag-2hop",
        "search.two_hop:TwoHopMemory",
        "Two-hop RAG",
        "Searches again for the names that the first search found.",
        look=("#A6764B", "cross"),
        complexity=5,
        retrieves=True,
    ),
    _kind(
        "hybrid",
        "search.memory:hybrid_memory",
        "Hybrid search",
        "Keyword search and embeddings together.",
        look=("#7F6FDB", "hexagram"),
        complexity=5,
        retrieves=True,
        needs_embeddings=True,
    ),
    _kind(
        "ranked",
        "ranked:RankedMemory",
        "Ranked search",
        "Keyword search that also weighs neighbours, speakers, dates and recency. No graph.",
        look=("#44AA99", "hexagon"),
        complexity=5,
        retrieves=True,
    ),
    _kind(
        "graph-links",
        "graph:linked_memory",
        "Graph without facts",
        "Ranked search plus links between passages that name the same entity.",
        look=("#6699CC", "circle-dot"),
        complexity=7,
        retrieves=True,
    ),
    _kind(
        "graph-oracle",
        "graph:GraphMemory",
        "Graph with labelled facts",
        "The context graph handed the labelled triples: a ceiling, never ranked.",
        look=("#7CC4EE", "circle-open"),
        ceiling=True,
    ),
)
