"""Evidence found by each memory on every kind of conversation, tuned and untuned parts apart."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks import datasets
from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.core import Embedder, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.questions.hindsight import REPLY_VALUE
from memdash.replay.context import fit, shortlist
from memdash.replay.parts import LabelledExtractor
from memdash.retrieval.embeddings import load_embedder
from memdash.scoring.evidence import Evidence
from memdash.scoring.statistics import Rate

# From keywords to facts, each adds one thing to the one before; rag is the usual rival.
LADDER = ("bm25", "ranked", "graph-links", "graph")
ON_CHATS = ("rag", *LADDER)
ON_LOGS = (*ON_CHATS, "window", "clearing", "compaction", "window+ranked", "window+graph")
WITH_EMBEDDINGS = ("rag", "hybrid", "ranked", "graph")
OTHER_BUDGETS = {"Team chats": (128,), "Coding logs": (16_000,)}


@dataclass(frozen=True)
class Sent:
    evidence: Evidence
    snippets: Sequence[Snippet]

    @property
    def is_found(self) -> bool:
        return bool(self.evidence.arrival(self.snippets).found)


def contexts(
    scenarios: Sequence[Scenario],
    name: str,
    budget: int,
    embedder: Embedder | None = None,
    cap: int | None = None,
) -> Iterator[Sent]:
    """What `memdash run` would send for each scored question, without its reader.

    On an agent's log only the tests of tool arguments count, as they do in a run.
    """
    for scenario in scenarios:
        options = MemoryOptions(
            budget,
            system=scenario.system,
            aliases=scenario.aliases,
            embedder=embedder,
            graph_cap=cap,
            extractor=LabelledExtractor(scenario) if memory_kind(name).ceiling else None,
        )
        memory = memory_kind(name).factory(options)
        for entry in scenario.in_asking_order():
            if isinstance(entry, Turn):
                memory.observe(entry)
                continue
            evidence = Evidence(entry, scenario)
            if (evidence.excerpts or evidence.needs) and entry.query_type != REPLY_VALUE:
                ranked = shortlist(memory.recall(entry.text), budget)
                yield Sent(evidence, fit(ranked, scenario.turn_by_number, budget).snippets)


def print_table(
    kinds: Sequence[datasets.Kind],
    names: Sequence[str],
    parts: Sequence[str],
    embedder: Embedder | None = None,
) -> None:
    """As Markdown, in percent."""
    print("| Data | Part | Budget | Questions |", " | ".join(names), "|")
    print("|---|---|" + "--:|" * (len(names) + 2))
    for kind in kinds:
        for budget in (kind.budget, *OTHER_BUDGETS.get(kind.name, ())):
            for part in (part for part in parts if getattr(kind, part)):
                found = [
                    [
                        sent.is_found
                        for sent in contexts(getattr(kind, part), name, budget, embedder)
                    ]
                    for name in names
                ]
                cells = " | ".join(f"{100 * sum(each) / len(each):.1f}" for each in found)
                print(
                    f"| {kind.name} | {part} | {budget:,} | {len(found[0])} | {cells} |", flush=True
                )
    print()


def print_outdated(title: str, scenarios: Sequence[Scenario]) -> None:
    cells = []
    for name in ("rag", "ranked", "graph"):
        asked = contexts(scenarios, name, 256)
        sent = [each for each in asked if each.evidence.query.stale_fact_ids]
        stale = sum(bool(each.evidence.stale_lines(each.snippets)) for each in sent)
        found = sum(each.is_found for each in sent)
        cells.append(f"{name} {stale} of {len(sent)} (evidence found: {found})")
    print(f"  {title}: {'; '.join(cells)}")


def parsed_arguments() -> argparse.Namespace:
    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--embeddings", action="store_true", help="with embeddings; slower")
    parser.add_argument(
        "--parts", nargs="+", choices=("tuned", "untuned"), default=("tuned", "untuned")
    )
    parser.add_argument("--memories", nargs="+", help="only these, which is quicker")
    return parser.parse_args()


def main() -> None:
    arguments = parsed_arguments()
    kinds = datasets.kinds(arguments)
    if arguments.embeddings:
        print("Evidence found, with embeddings\n")
        print_table(kinds, arguments.memories or WITH_EMBEDDINGS, arguments.parts, load_embedder())
        return
    print("Evidence found, with no embeddings\n")
    print_table(
        [kind for kind in kinds if not kind.is_agent_log],
        arguments.memories or ON_CHATS,
        arguments.parts,
    )
    if logs := [kind for kind in kinds if kind.is_agent_log]:
        print_table(logs, arguments.memories or ON_LOGS, arguments.parts)
    print("Questions about a change whose context holds an outdated statement, at 256 tokens")
    print_outdated("Bundled (tuned)", bundled_scenarios())
    print_outdated("Tuning chats (tuned)", datasets.folder("tuning"))
    print_outdated("Held-out chats", datasets.folder("held_out"))
    print("The graph under a size cap, on the bundled chats of 120 turns (tuned)")
    for cap in (None, 60, 30):
        sent = contexts(datasets.bundled("chat"), "graph", 256, cap=cap)
        print(f"  {cap or 'no'} cap: {Rate.of([each.is_found for each in sent])}")


if __name__ == "__main__":
    main()
