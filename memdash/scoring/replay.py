"""The fair protocol: one conversation through one memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from time import perf_counter

from memdash.conversation.model import Query, Scenario
from memdash.core import Memory, Snippet, Turn
from memdash.llm.roles import Meter
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import memory_kind
from memdash.replay.context import prompt_tokens, shortlist
from memdash.replay.parts import Parts, build_memory
from memdash.replay.request import request_context, request_lines
from memdash.replay.spec import Spec
from memdash.replay.transcript import Transcript
from memdash.scoring.evidence import Evidence, Search
from memdash.scoring.outcomes import describe, failed, score_answers, within_limit
from memdash.scoring.run import Ingest, Outcome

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
    for entry in scenario.in_asking_order():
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
        self._transcript = Transcript(parts.count_tokens) if self._kind.uncut else None

    def observe(self, turn: Turn) -> None:
        started = perf_counter()
        try:
            self._memory.observe(turn)
        except Exception as error:  # one memory's fault must not cost the others their results
            self._failed_turns[turn.number] = f"Turn {turn.number}: {explain(error)}"
        self._ingest_seconds += perf_counter() - started
        if self._transcript:
            self._transcript.observe(turn)

    def ask(self, query: Query, budgets: list[int]) -> dict[int, Outcome]:
        evidence = Evidence(query, self._scenario)
        try:
            return self._ask(evidence, budgets)
        except Exception as error:
            outcome = describe(evidence, self._kind.name, (), tokens=0, latency_ms=0.0)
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

    def _ask(self, evidence: Evidence, budgets: list[int]) -> dict[int, Outcome]:
        query = evidence.query
        # A question's embedding is cached, so the first memory would pay for all the others.
        if not self._warm or self._parts.embedder:
            self._warm = True
            self._recall(query.text, max(budgets))
        started = perf_counter()
        head, tail = self._recall(query.text, max(budgets))
        latency_ms = (perf_counter() - started) * 1000
        outcomes = {budget: self._cut(evidence, head, budget, latency_ms) for budget in budgets}
        missed = [budget for budget in budgets if outcomes[budget].evidence_found is False]
        if missed:
            cause, error = self._why_missing(evidence, chain(head, tail))
            for budget in missed:
                if not outcomes[budget].error:
                    outcomes[budget] = replace(outcomes[budget], cause=cause, error=error)
        return outcomes

    def _recall(self, question: str, budget: int) -> tuple[list[Snippet], Iterator[Snippet]]:
        ranked = iter(self._memory.recall(question))
        head = list(ranked) if self._kind.uncut else shortlist(ranked, budget)
        return head, islice(ranked, _DEEPEST_RANK)

    def _cut(
        self, evidence: Evidence, head: list[Snippet], budget: int, latency_ms: float
    ) -> Outcome:
        query, turns, count = (
            evidence.query,
            self._scenario.turn_by_number,
            self._parts.count_tokens,
        )
        messages = [turns[number] for number in query.messages]
        context: Sequence[Snippet]
        lines: Sequence[str]
        if self._transcript and messages:  # a log has a test for every few turns
            context, lines = self._transcript.snippets, self._transcript.lines
            tokens = self._transcript.tokens_with(messages)
        else:
            cut = request_context(head, self._kind, turns, budget, count)
            context, lines = cut.snippets, cut.lines
            if messages:
                tokens = count("\n".join(request_lines(context, messages)))
            else:
                tokens = prompt_tokens(lines, query.line, count)
        outcome = describe(
            evidence,
            self._kind.name,
            context,
            tokens=tokens,
            latency_ms=latency_ms,
            context_tokens=self._transcript.tokens if self._transcript else count("\n".join(lines)),
            lines=lines,
        )
        return within_limit(outcome, self._spec.context_limit)

    def _why_missing(self, evidence: Evidence, ranked: Iterator[Snippet]) -> tuple[str, str | None]:
        for turn in evidence.turns:
            if error := self._failed_turns.get(turn):
                return "error", error
        search = Search(evidence)
        if search.finds_the_rest(ranked):
            return "over_budget", None
        stored = search.finds_the_rest(self._memory.contents())
        return ("not_retrieved" if stored else "not_stored"), None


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
