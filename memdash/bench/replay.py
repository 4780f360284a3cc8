"""The fair protocol: one conversation through one memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from time import perf_counter

from memdash.bench.context import arrange, fit, prompt_tokens, shortlist
from memdash.bench.evidence import absent
from memdash.bench.parts import Parts, build_memory
from memdash.bench.run import Ingest, Outcome, Spec
from memdash.bench.scoring import describe, failed, score_answers, within_limit
from memdash.core import Memory, Snippet, Turn
from memdash.llm.roles import Meter
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import memory_kind
from memdash.scenario.model import Query, Scenario

_DEEPEST_RANK = 5_000  # a plug-in's ranking may be endless


@dataclass(frozen=True)
class Replay:
    outcomes: dict[int, tuple[Outcome, ...]]  # by budget
    ingest: Ingest


def replay(
    scenario: Scenario, name: str, spec: Spec, parts: Parts, budgets: Sequence[int] = ()
) -> Replay:
    """Ingests once and cuts each recall to every budget (by default the spec's)."""
    writing, reading = Meter(), Meter()
    parts = parts.with_roles(spec.model_roles, writing, reading)
    session = _Session(scenario, name, spec, parts)
    asked: dict[int, list[Outcome]] = {budget: [] for budget in budgets or (spec.budget,)}
    for entry in scenario.entries:
        if isinstance(entry, Turn):
            session.observe(entry)
        else:
            for budget, outcome in session.ask(entry, list(asked)).items():
                asked[budget].append(outcome)
    scored = {
        budget: score_answers(outcomes, scenario, parts) for budget, outcomes in asked.items()
    }
    return Replay(scored, session.ingest(writing, reading))


class _Session:
    def __init__(self, scenario: Scenario, name: str, spec: Spec, parts: Parts) -> None:
        self._scenario, self._spec, self._parts = scenario, spec, parts
        self._kind = memory_kind(name)
        self._memory: Memory = build_memory(name, scenario, spec, parts)
        self._ingest_seconds = 0.0
        self._failed_turns: dict[int, str] = {}
        self._warm = False

    def observe(self, turn: Turn) -> None:
        started = perf_counter()
        try:
            self._memory.observe(turn)
        except Exception as error:  # one memory's fault must not cost the others their results
            self._failed_turns[turn.number] = f"Turn {turn.number}: {explain(error)}"
        self._ingest_seconds += perf_counter() - started

    def ask(self, query: Query, budgets: list[int]) -> dict[int, Outcome]:
        try:
            return self._ask(query, budgets)
        except Exception as error:
            outcome = describe(self._scenario, self._kind.name, query, (), 0, 0.0)
            return dict.fromkeys(budgets, failed(outcome, explain(error)))

    def ingest(self, writing: Meter, reading: Meter) -> Ingest:
        current = _current_fact_turns(self._scenario)
        retired = getattr(self._memory, "retired_turns", None)
        return Ingest(
            self._scenario.name,
            self._kind.name,
            len(self._scenario.turns),
            self._ingest_seconds * 1000,
            tuple(self._failed_turns),
            current_facts=len(current),
            wrongly_retired=_wrongly_retired(current, retired()) if retired else 0,
            write_input_tokens=writing.input_tokens,
            write_output_tokens=writing.output_tokens,
            read_input_tokens=reading.input_tokens,
            read_output_tokens=reading.output_tokens,
            error=next(iter(self._failed_turns.values()), None),
        )

    def _ask(self, query: Query, budgets: list[int]) -> dict[int, Outcome]:
        # A question's embedding is cached, so the first memory would pay for all the others.
        if not self._warm or self._parts.embedder:
            self._warm = True
            self._recall(query.text, max(budgets))
        started = perf_counter()
        head, tail = self._recall(query.text, max(budgets))
        latency_ms = (perf_counter() - started) * 1000
        outcomes = {budget: self._cut(query, head, budget, latency_ms) for budget in budgets}
        missed = [budget for budget in budgets if outcomes[budget].evidence_found is False]
        if missed:
            cause, error = self._why_missing(query, chain(head, tail))
            for budget in missed:
                if not outcomes[budget].error:
                    outcomes[budget] = replace(outcomes[budget], cause=cause, error=error)
        return outcomes

    def _recall(self, question: str, budget: int) -> tuple[list[Snippet], Iterator[Snippet]]:
        ranked = iter(self._memory.recall(question))
        head = list(ranked) if self._kind.uncut else shortlist(ranked, budget)
        return head, islice(ranked, _DEEPEST_RANK)

    def _cut(self, query: Query, head: list[Snippet], budget: int, latency_ms: float) -> Outcome:
        turns, count = self._scenario.turn_by_number, self._parts.count_tokens
        context = arrange(head, turns) if self._kind.uncut else fit(head, turns, budget, count)
        tokens = prompt_tokens(context.lines, query.line, count)
        outcome = describe(
            self._scenario, self._kind.name, query, context.snippets, tokens, latency_ms
        )
        return within_limit(outcome, self._spec.context_limit)

    def _why_missing(self, query: Query, ranked: Iterator[Snippet]) -> tuple[str, str | None]:
        for fact_id in query.required_fact_ids:
            if error := self._failed_turns.get(self._scenario.label_by_id[fact_id].turn):
                return "error", error
        unranked = absent(query.required_fact_ids, ranked, self._scenario)
        if not unranked:
            return "over_budget", None
        lost = absent(unranked, self._memory.contents(), self._scenario)
        return ("not_stored" if lost else "not_retrieved"), None


def _current_fact_turns(scenario: Scenario) -> dict[int, int]:
    """Each turn that a question needs as the present truth, with the last such question."""
    return {
        scenario.label_by_id[fact_id].turn: query.number
        for query in scenario.queries
        if query.query_type != "history"
        for fact_id in query.required_fact_ids
    }


def _wrongly_retired(needed_until: dict[int, int], retired_at: dict[int, int]) -> int:
    return sum(retired_at.get(turn, asked) < asked for turn, asked in needed_until.items())
