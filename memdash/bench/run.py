"""What was asked for and what came of it. One Run feeds every page, command and export."""

from dataclasses import dataclass

from memdash.bench.spec import MODEL_ROLES as MODEL_ROLES
from memdash.bench.spec import PROTOCOLS as PROTOCOLS
from memdash.bench.spec import Spec as Spec
from memdash.scenario.model import Answer, Scenario

CAUSES = ("error", "not_stored", "not_retrieved", "over_budget", "stale", "reader")


@dataclass(frozen=True, slots=True)
class Outcome:
    """One question put to one memory."""

    scenario: str
    memory: str
    turn: int
    question: str
    query_type: str
    context: tuple[str, ...]
    tokens: int
    latency_ms: float
    evidence_found: bool | None = None  # None: unanswerable or unlabelled
    answer: Answer | None = None  # None: the reader abstained, or was not asked
    correct: bool | None = None  # None: not scored for its answer
    cause: str | None = None
    ground_truth: Answer | None = None
    unanswerable: bool = False  # reported apart; correct means that the reader abstained
    lucky: bool = False
    evidence_lines: tuple[int, ...] = ()  # indexes into context
    stale_lines: tuple[int, ...] = ()
    has_stale: bool = False  # the question has stale values that could have reached the context
    suggested: bool = False
    generated: bool = False
    f1: float | None = None  # token F1, when a language model reads
    error: str | None = None
    evidence_share: float | None = None
    needs: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    distance: int | None = None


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
