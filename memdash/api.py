"""Builds the parts that a Spec names and runs conversations through them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from memdash.bench.parts import Parts, build_memory
from memdash.bench.reader import RuleReader
from memdash.bench.replay import Replay, replay
from memdash.bench.run import Outcome, Run, Spec
from memdash.core import ItemError, MemdashError, Memory, Progress, no_progress
from memdash.memories.registry import memory_kind
from memdash.scenario.model import Query, Scenario
from memdash.text import estimate_tokens


def build_parts(spec: Spec, progress: Progress = no_progress) -> Parts:
    for kind in map(memory_kind, spec.memories):
        if kind.needs_embeddings and not spec.embeddings:
            raise MemdashError(
                f"{kind.name} needs embeddings. Switch them on (--embeddings), or leave it out."
            )
    embedder, count_tokens = None, estimate_tokens
    if spec.embeddings:
        from memdash.retrieval.embeddings import load_embedder

        embedder = load_embedder(progress)
    if spec.tokenizer:
        from memdash.cost.tokenizer import load_counter

        count_tokens = load_counter(spec.tokenizer)
    return Parts(count_tokens, embedder, RuleReader(embedder))


def run_benchmark(
    scenarios: Sequence[Scenario], spec: Spec, progress: Progress = no_progress
) -> Run:
    return sweep_budgets(scenarios, spec, [spec.budget], progress)[spec.budget]


def sweep_budgets(
    scenarios: Sequence[Scenario],
    spec: Spec,
    budgets: Sequence[int],
    progress: Progress = no_progress,
) -> dict[int, Run]:
    """A run for each budget. Only memories sized by the budget ingest more than once."""
    parts = build_parts(spec, progress)
    tasks = [(scenario, name) for scenario in scenarios for name in spec.memories]
    replays = []
    for done, (scenario, name) in enumerate(tasks):
        progress(done / len(tasks), f"{scenario.name}: {memory_kind(name).label}")
        replays.append(_replay_at_budgets(scenario, name, spec, parts, budgets))
    return {
        budget: Run(
            replace(spec, budget=budget),
            tuple(scenarios),
            tuple(outcome for each in replays for outcome in each[budget].outcomes[budget]),
            tuple(each[budget].ingest for each in replays),
        )
        for budget in budgets
    }


def memory_at(scenario: Scenario, name: str, spec: Spec, turn: int | None = None) -> Memory:
    """A memory that has seen the conversation up to and including `turn`."""
    memory = build_memory(name, scenario, spec, build_parts(spec))
    for each in scenario.turns:
        if turn is not None and each.number > turn:
            break
        with suppress(ItemError):  # the memory has kept the turn by its rules
            memory.observe(each)
    return memory


def ask(
    scenario: Scenario, question: str, spec: Spec, turn: int | None = None
) -> tuple[Outcome, ...]:
    """What each memory would send for a question asked just after `turn`."""
    seen = tuple(each for each in scenario.turns if turn is None or each.number <= turn)
    query = Query(seen[-1].number + 1 if seen else 1, "User", question)
    return run_benchmark([replace(scenario, entries=(*seen, query))], spec).outcomes


def _replay_at_budgets(
    scenario: Scenario, name: str, spec: Spec, parts: Parts, budgets: Sequence[int]
) -> dict[int, Replay]:
    if spec.protocol == "article":
        from memdash.bench.article import replay_article

        outcomes, ingest = replay_article(scenario, name, spec, parts)
        return dict.fromkeys(budgets, Replay(dict.fromkeys(budgets, outcomes), ingest))
    if memory_kind(name).sized_by_budget:
        return {b: replay(scenario, name, replace(spec, budget=b), parts) for b in budgets}
    return dict.fromkeys(budgets, replay(scenario, name, spec, parts, budgets))
