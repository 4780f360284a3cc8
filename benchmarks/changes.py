"""How well the graph follows chains and keeps up with changes, beside `ranked`.

python -m benchmarks.changes [--mquake FILE] [--parts tuned untuned] [--chats FOLDER]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import datasets
from benchmarks.evidence import Sent, contexts
from benchmarks.labelled_changes import labelled_changes
from memdash.cli.output import print_table
from memdash.conversation.model import Scenario
from memdash.importers.load import load_path
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions
from memdash.reader.spelling import mentions
from memdash.scoring.statistics import Rate

KINDS = ("Work chats", "Team chats", "MQuAKE")
MEMORIES = ("ranked", "graph")


def closed_and_retired(scenarios: Sequence[Scenario]) -> tuple[Rate, Rate]:
    """Of the outdated turns and of the true ones, those that have a superseded fact."""
    outdated, true = list[bool](), list[bool]()
    for scenario in scenarios:
        graph = GraphMemory(MemoryOptions(aliases=scenario.aliases))
        for turn in scenario.turns:
            graph.observe(turn)
        closed = {fact.turn for fact in graph.facts() if fact.superseded_at}
        changes = labelled_changes(scenario)
        outdated += (turn in closed for turn in changes.outdated)
        true += (turn in closed for turn in changes.true)
    return Rate.of(outdated), Rate.of(true)


def has_old_value(sent: Sent) -> bool:
    """Whether an outdated turn was sent: whole, or any part of it that has its labelled value."""
    scenario = sent.evidence.scenario
    stale = (scenario.label_by_id[each] for each in sent.evidence.query.stale_fact_ids)
    return bool(sent.evidence.stale_lines(sent.snippets)) or any(
        label.object and label.turn in each.sources and mentions(each.text, label.object)
        for label in stale
        for each in sent.snippets
    )


def rates(scenarios: Sequence[Scenario], memory: str, budget: int) -> Iterator[Rate]:
    by_type: dict[str, list[Sent]] = {"update": [], "join": []}
    for sent in contexts(scenarios, memory, budget):
        by_type.get(sent.evidence.query.query_type, []).append(sent)
    updates = [(each.is_found, has_old_value(each)) for each in by_type["update"]]
    yield Rate.of(new for new, _ in updates)
    yield Rate.of(new and not old for new, old in updates)
    yield Rate.of(old and not new for new, old in updates)
    yield Rate.of(each.is_found for each in by_type["join"])


def main() -> None:
    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=("tuned", "untuned"), default=("untuned",))
    parser.add_argument("--chats", type=Path, help="only this folder of labelled chats")
    arguments = parser.parse_args()
    if arguments.chats:
        sets = [(arguments.chats.name, 128, load_path(arguments.chats).scenarios)]
    else:
        kinds = [kind for kind in datasets.kinds(arguments) if kind.name in KINDS]
        sets = [
            (f"{kind.name}, {part}", kind.budget, getattr(kind, part))
            for kind in kinds
            for part in arguments.parts
        ]
    rows = [(name, *closed_and_retired(chats)) for name, _, chats in sets if "MQuAKE" not in name]
    print_table(("Data", "Outdated facts closed", "True facts retired"), rows, "The graph's facts")
    sent = [
        (name, budget, memory, *rates(chats, memory, budget))
        for name, budget, chats in sets
        for memory in (*MEMORIES, *["graph-oracle"] * ("MQuAKE" in name))
    ]
    columns = ("New value sent", "Without the old", "Only the old", "Joins found")
    print_table(("Data", "Budget", "Memory", *columns), sent, "What is sent")


if __name__ == "__main__":
    main()
