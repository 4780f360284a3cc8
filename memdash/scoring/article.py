"""The article's protocol: each architecture answers for itself, with no budget.

The rules are those of Emmimal's context-graph-benchmark, restated in docs/method.md.
"""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import Protocol

from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.replay.parts import Parts, memory_options
from memdash.replay.spec import Spec
from memdash.scoring.evidence import Evidence
from memdash.scoring.grading import answer_values
from memdash.scoring.outcomes import describe, within_limit
from memdash.scoring.run import Ingest, Outcome
from memdash.text import terms

_RAG_LINES = 3

Reply = tuple[list[Snippet], str | None]  # the prompt's lines and the answer


class Answerer(Protocol):
    def observe(self, turn: Turn) -> None: ...

    def reply(self, question: str) -> Reply: ...


class KeywordHistory:
    def __init__(self, options: MemoryOptions) -> None:
        self._lines: list[Snippet] = []
        self._keywords: list[set[str]] = []

    def observe(self, turn: Turn) -> None:
        self._lines.append(Snippet.of(turn))
        self._keywords.append(set(terms(turn.line)))

    def reply(self, question: str) -> Reply:
        asked = set(terms(question))
        overlaps = ((len(asked & each), index) for index, each in enumerate(self._keywords))
        overlap, best = max(overlaps, default=(0, 0))
        return list(self._lines), self._lines[best].text if overlap else None


class RefittedRag:
    def __init__(self, options: MemoryOptions) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._vectorizer = TfidfVectorizer()
        self._lines: list[Snippet] = []

    def observe(self, turn: Turn) -> None:
        self._lines.append(Snippet.of(turn))

    def reply(self, question: str) -> Reply:
        try:
            vectors = self._vectorizer.fit_transform([*(s.text for s in self._lines), question])
        except ValueError:  # not one word of two letters
            return [], None
        similarity = (vectors[:-1] @ vectors[-1].T).toarray().ravel()
        best = (-similarity).argsort(kind="stable")[:_RAG_LINES]
        lines = [self._lines[index] for index in best if similarity[index] > 0]
        return lines, lines[0].text if lines else None


class WalkedGraph:
    def __init__(self, options: MemoryOptions) -> None:
        from memdash.memories.graph import GraphMemory

        self._graph = GraphMemory(options)

    def observe(self, turn: Turn) -> None:
        self._graph.observe(turn)

    def reply(self, question: str) -> Reply:
        search = self._graph.search(question)
        if not (search and search.path):
            return [], None
        facts = [edge.fact for edge in search.path.edges]
        lines = [Snippet(f"{f.subject} {f.predicate} {f.object}", (f.turn,), (f,)) for f in facts]
        return lines, search.path.end


_ANSWERERS: dict[str, Callable[[MemoryOptions], Answerer]] = {
    "history": KeywordHistory,
    "rag": RefittedRag,
    "graph": WalkedGraph,
}


def replay_article(
    scenario: Scenario, name: str, spec: Spec, parts: Parts
) -> tuple[tuple[Outcome, ...], Ingest]:
    if name not in _ANSWERERS:
        raise MemdashError(
            f"The article protocol has rules for {', '.join(_ANSWERERS)} only. "
            f"Leave out {name}, or use the fair protocol."
        )
    answerer = _ANSWERERS[name](memory_options(scenario, spec, parts, labelled=True))
    outcomes, ingest_seconds = [], 0.0
    for entry in scenario.entries:
        if isinstance(entry, Query):
            outcomes.append(_ask(answerer, entry, scenario, name, spec, parts))
        turn = entry if isinstance(entry, Turn) else Turn(entry.number, entry.speaker, entry.text)
        started = perf_counter()
        answerer.observe(turn)
        ingest_seconds += perf_counter() - started
    return tuple(outcomes), Ingest(scenario.name, name, len(scenario.turns), ingest_seconds * 1000)


def _ask(
    answerer: Answerer, query: Query, scenario: Scenario, name: str, spec: Spec, parts: Parts
) -> Outcome:
    started = perf_counter()
    lines, answer = answerer.reply(query.text)
    latency_ms = (perf_counter() - started) * 1000
    tokens = parts.count_tokens("\n".join((*(line.text for line in lines), query.line)))
    outcome = describe(Evidence(query, scenario), name, lines, tokens=tokens, latency_ms=latency_ms)
    outcome, right = within_limit(outcome, spec.context_limit), _is_right(answer, query)
    if outcome.error:
        return replace(outcome, correct=None if right is None else False)
    cause = "not_retrieved" if outcome.evidence_found is False else "reader"
    return replace(outcome, answer=answer, correct=right, cause=cause if right is False else None)


def _is_right(answer: str | None, query: Query) -> bool | None:
    if query.unanswerable:
        return answer is None
    if query.ground_truth is None:
        return None
    needed = answer_values(query.ground_truth)
    return answer is not None and all(value.casefold() in answer.casefold() for value in needed)
