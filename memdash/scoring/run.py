"""What was asked for and what came of it. One Run feeds every page, command and export."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memdash.conversation.model import Answer, Scenario
from memdash.replay.spec import Spec

CAUSES = (
    "error",
    "invalid_request",
    "not_stored",
    "not_retrieved",
    "over_budget",
    "stale",
    "reader",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """One question put to one memory: what it sent, and how that was scored."""

    # What was asked
    scenario: str
    memory: str
    turn: int  # the question's number; for a hindsight test, that of the agent's turn
    question: str
    query_type: str

    # What was sent
    context: Sequence[str]  # the memory's lines, in the order of the prompt
    tokens: int  # of the whole prompt: the context and the question
    latency_ms: float  # of the recall alone
    context_tokens: int | None = None  # of the context alone, which is what the budget limits

    # Evidence
    evidence_found: bool | None = None  # all of it arrived; None: unanswerable or unlabelled
    evidence_share: float | None = None  # the share of its tokens that arrived, from 0 to 1
    evidence_lines: tuple[int, ...] = ()  # indexes into `context` of the lines that hold any
    needs: tuple[str, ...] = ()  # values that had to be in the context
    missing: tuple[str, ...] = ()  # those of them that were not
    lost: tuple[str, ...] = ()  # for a hindsight test: which of task, thread, values and source
    distance: int | None = None  # for a hindsight test: how many tokens back its values stood
    stale_lines: tuple[int, ...] = ()  # indexes into `context` of the outdated facts
    has_stale: bool = False  # the question has stale values that could have reached the context

    # The answer
    answer: Answer | None = None  # None: the reader abstained, or was not asked
    correct: bool | None = None  # None: not scored for its answer
    ground_truth: Answer | None = None
    unanswerable: bool = False  # reported apart; correct means that the reader abstained
    lucky: bool = False  # a right answer without its evidence, which earns nothing
    f1: float | None = None  # token F1, when a language model reads

    cause: str | None = None  # for a miss, the first of CAUSES that fits
    error: str | None = None  # what went wrong, when the cause is "error"
    aside: bool = False  # a `reply-value` test that is reported apart, and is in no overall rate
    suggested: bool = False  # memdash wrote the question from its evidence
    generated: bool = False  # memdash wrote the conversation

    @property
    def hindsight(self) -> bool:
        return self.distance is not None


@dataclass(frozen=True, slots=True)
class Ingest:
    """What it took one memory to take in one conversation."""

    scenario: str
    memory: str
    turns: int
    ingest_ms: float
    failed_turns: tuple[int, ...] = ()
    current_facts: int = 0  # turns that a question needs as the present truth
    wrongly_retired: int = 0  # those of them that the memory had superseded by then
    write_input_tokens: int = 0  # spent by a model on extraction, summaries and reflection
    write_output_tokens: int = 0
    read_input_tokens: int = 0  # spent by a model on answering
    read_output_tokens: int = 0
    error: str | None = None  # why the first of failed_turns failed


@dataclass(frozen=True)
class Run:
    spec: Spec
    scenarios: tuple[Scenario, ...]  # with distinct names
    outcomes: tuple[Outcome, ...]  # by scenario, then memory, then turn
    ingests: tuple[Ingest, ...] = ()

    @cached_property
    def right_answers(self) -> dict[tuple[str, str], int]:
        """By conversation and memory, where any answer was graded."""
        counts: dict[tuple[str, str], int] = {}
        # The article's protocol answers from other prompts than those that are billed.
        for each in self.outcomes if self.spec.protocol == "fair" else ():
            if each.correct is not None and not each.unanswerable:
                key = each.scenario, each.memory
                counts[key] = counts.get(key, 0) + each.correct
        return counts

    @cached_property
    def upkeep_tokens(self) -> dict[tuple[str, str], tuple[int, int]]:
        """The input and output that a model spent on writing each memory of each conversation."""
        return {
            (each.scenario, each.memory): (each.write_input_tokens, each.write_output_tokens)
            for each in self.ingests
            if self.spec.model_roles and (each.write_input_tokens or each.write_output_tokens)
        }
