"""Evidence found by the graph and its rivals, extraction quality, and what a size cap costs."""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks import datasets
from memdash.api import memory_at, run_benchmark
from memdash.bench.run import Outcome, Spec
from memdash.bench.statistics import Rate
from memdash.memories.graph import GraphMemory
from memdash.report.graph.extraction import score_extraction
from memdash.scenario.model import Scenario

WITHOUT_A_MODEL = Spec(("graph", "rag", "bm25", "rag-2hop"))
WITH_EMBEDDINGS = Spec(("graph", "rag", "hybrid", "rag-2hop"), embeddings=True)
# Not the extractor's own test of mood, which would make this check unable to fail.
PROPOSAL_WORDS = {"maybe", "perhaps", "could", "should", "might", "suppose", "if", "let's", "shall"}


def print_row(title: str, outcomes: Sequence[Outcome]) -> None:
    cells = []
    for memory in dict.fromkeys(each.memory for each in outcomes):
        scored = [o for o in outcomes if o.memory == memory and o.evidence_found is not None]
        found = sum(bool(each.evidence_found) for each in scored)
        cells.append(f"{memory} {found / len(scored):.1%} ({found}/{len(scored)})")
    print(f"  {title:<34}", " | ".join(cells), flush=True)


def print_evidence(spec: Spec, tuned_on: list[Scenario], held_back: list[Scenario]) -> None:
    outcomes = run_benchmark(tuned_on + held_back, replace(spec, budget=500)).outcomes
    unseen = {scenario.name for scenario in held_back}
    for title, chosen in (
        ("LoCoMo, 500", outcomes),
        ("  tuned on", [each for each in outcomes if each.scenario not in unseen]),
        ("  held back", [each for each in outcomes if each.scenario in unseen]),
    ):
        if chosen:
            print_row(title, chosen)
            print_row("    multi-hop", [each for each in chosen if each.query_type == "multi-hop"])
    for title, scenarios, budget in (
        ("Bundled chats, 256 (tuned on)", datasets.bundled("chat"), 256),
        ("Tuning chats, 256 (tuned on)", datasets.folder("tuning"), 256),
        ("Held-out chats, 256", datasets.folder("held_out"), 256),
        ("Article-style, 64 (tuned on)", datasets.bundled("article"), 64),
    ):
        print_row(title, run_benchmark(scenarios, replace(spec, budget=budget)).outcomes)


def print_extraction(title: str, scenarios: Sequence[Scenario]) -> None:
    scores, from_unsettled = [], []
    for scenario in scenarios:
        graph = memory_at(scenario, "graph", Spec())
        assert isinstance(graph, GraphMemory)
        scores.append(score_extraction(scenario, graph.facts()))
        with_facts = {fact.turn for fact in graph.facts()}
        labelled = {label.turn for label in scenario.labels}
        from_unsettled += [
            turn.number in with_facts
            for turn in scenario.turns
            if turn.number not in labelled
            and ("?" in turn.text or not PROPOSAL_WORDS.isdisjoint(turn.text.lower().split()))
        ]
    recall = Rate(sum(s.found for s in scores), sum(s.labelled for s in scores))
    precision = Rate(sum(s.right for s in scores), sum(s.extracted for s in scores))
    print(f"  {title:<26} recall {recall}, precision {precision}, ", end="")
    print(f"a fact from questions and proposals {Rate.of(from_unsettled)}")


def main() -> None:
    tuned_on, held_back = datasets.locomo(datasets.locomo_parser(__doc__).parse_args().locomo)
    for title, spec in (("no model", WITHOUT_A_MODEL), ("with embeddings", WITH_EMBEDDINGS)):
        print(f"Evidence found, {title}")
        print_evidence(spec, tuned_on, held_back)
    print("Extraction")
    print_extraction("Bundled chats (tuned on)", datasets.bundled("chat"))
    print_extraction("Tuning chats (tuned on)", datasets.folder("tuning"))
    print_extraction("Held-out chats", datasets.folder("held_out"))
    print("Evidence found under a size cap, bundled chats of 120 turns")
    for cap in (None, 60, 30):
        capped = run_benchmark(datasets.bundled("chat"), Spec(("graph",), graph_cap=cap))
        print_row(f"{cap or 'no'} cap", capped.outcomes)


if __name__ == "__main__":
    main()
