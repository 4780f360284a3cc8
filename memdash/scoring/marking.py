"""From a step's request to its outcome: the evidence that arrived, and why any did not."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from memdash.core import Message, Snippet
from memdash.memories.agent_settings import AsConfigured
from memdash.memories.plugins.guard import explain
from memdash.replay.request import Request
from memdash.replay.session import Session
from memdash.replay.spec import SetUp
from memdash.scoring.evidence import Evidence, Search
from memdash.scoring.outcomes import describe, failed, within_limit
from memdash.scoring.run import Outcome
from memdash.scoring.step import INVALID, Lost, flaw_in, lost_in_loop, lost_values
from memdash.text import estimate_tokens

_DEEPEST_RANK = 5_000  # a plug-in's ranking may be endless
_RECOGNISABLE = 80  # characters


class Marker:
    """Marks one set-up's requests in order, each while the session is still at its step.

    Only if `explained` does a miss get a cause, and a hindsight test keep its text.
    """

    def __init__(self, set_up: SetUp, session: Session, limit: int | None, explained: bool) -> None:
        self._set_up, self._session = set_up, session
        self._limit, self._explained = limit, explained
        self._was_valid = False
        policy = session.contestants[set_up].memory
        self._summarises = policy.summarises if isinstance(policy, AsConfigured) else None

    def check(self, request: Request) -> Lost:
        """What a request that is no test has lost. Nothing can be lost from a plain chat's."""
        return self._lost(request, None, ())

    def mark(self, request: Request, evidence: Evidence) -> tuple[Outcome, Lost]:
        query, memory = evidence.query, self._set_up.memory
        if request.error:
            outcome = describe(evidence, memory, (), tokens=0, latency_ms=0.0)
            self._was_valid = False
            return failed(outcome, request.error), Lost({})
        context = request.transcript.snippets[: request.context_length]
        tokens, context_tokens = request.tokens, request.tokens_in(request.context_length)
        count = self._session.count_tokens
        if not query.hindsight and count is not estimate_tokens:  # its counts need not add up
            tokens = count("\n".join(each.text for each in request.messages))
            context_tokens = count("\n".join(request.context))
        outcome = describe(
            evidence,
            memory,
            context,
            tokens=tokens,
            latency_ms=request.latency_ms,
            context_tokens=context_tokens,
            lines=request.context if self._explained or not query.hindsight else (),
            place_of=request.place_of,
        )
        lost = self._lost(request, evidence, outcome.missing)
        if lost.flaw:
            return replace(failed(outcome, lost.flaw), cause=INVALID, lost=lost.parts), lost
        if lost.turns:
            outcome = replace(outcome, evidence_found=False, lost=lost.parts)
            outcome = replace(outcome, evidence_share=_share(outcome, lost))
        elif self._summarises and outcome.hindsight:
            outcome = replace(outcome, evidence_found=True, evidence_share=1, missing=())
        outcome = within_limit(outcome, self._limit)
        if not self._explained:
            return (replace(outcome, question="") if query.hindsight else outcome), lost
        if outcome.evidence_found is False and not outcome.error:
            outcome = self._with_cause(outcome, evidence, lost)
        return outcome, lost

    def _lost(self, request: Request, evidence: Evidence | None, missing: tuple[str, ...]) -> Lost:
        session, test = self._session, evidence.query if evidence else None
        is_messages = session.is_loop or session.is_policy(self._set_up)
        if test and not test.hindsight:  # a written question needs only its own evidence
            return Lost({}, flaw_in(request, session.dialogue) if is_messages else None)
        if not session.is_loop:
            return Lost(lost_values(test, missing) if test else {})
        dialogue, answering = session.dialogue, session.answering
        lost = lost_in_loop(
            request, dialogue, answering, test, missing, self._was_valid, self._summarises
        )
        self._was_valid = not lost.flaw
        return lost

    def _with_cause(self, outcome: Outcome, evidence: Evidence, lost: Lost) -> Outcome:
        contestant = self._session.contestants[self._set_up]
        wanted = [turn for turns in lost.turns.values() for turn in turns]
        for turn in (*evidence.turns, *wanted):
            if error := contestant.failed_turns.get(turn):
                return replace(outcome, cause="error", error=error)
        if self._session.is_policy(self._set_up):
            return replace(outcome, cause="not_stored")
        ranked = islice(self._session.ranking(self._set_up), _DEEPEST_RANK)
        is_step = self._session.is_loop and outcome.hindsight
        finds = (lambda lines: self._holds(lines, wanted[0])) if is_step else None
        finds = finds or Search(evidence).finds_the_rest
        try:
            if finds(ranked):
                return replace(outcome, cause="over_budget")
            is_stored = finds(contestant.memory.contents())
        except Exception as error:  # a plug-in may raise anything
            return failed(outcome, explain(error))
        return replace(outcome, cause="not_retrieved" if is_stored else "not_stored")

    def _holds(self, snippets: Iterable[Snippet], number: int) -> bool:
        """Whether any of them is a passage of this turn, and not a placeholder or a mere id."""
        line = self._session.dialogue.messages[number].text
        return any(
            each.span or line[:_RECOGNISABLE] in each.text
            for each in snippets
            if number in each.sources and not (isinstance(each, Message) and each.edited)
        )


def _share(outcome: Outcome, lost: Lost) -> float:
    """Each of the four parts counts alike, and the values by the share of their tokens."""
    others = 3 - len(set(lost.turns) - {"values"})
    return ((outcome.evidence_share or 0) + others) / 4
