"""What was asked for and what came of it. One Run feeds every page, command and export."""

from dataclasses import dataclass

from memdash.core import MemdashError
from memdash.memories.options import DEFAULT_BUDGET
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.scenario.model import Answer, Scenario

PROTOCOLS = ("fair", "article")
CAUSES = ("error", "not_stored", "not_retrieved", "over_budget", "stale", "reader")
MODEL_ROLES = ("reader", "extractor", "summariser", "reflector")


@dataclass(frozen=True)
class Spec:
    """The settings of a run: plain values that are safe to store, print and hash."""

    memories: tuple[str, ...] = DEFAULT_MEMORIES
    budget: int = DEFAULT_BUDGET
    protocol: str = "fair"
    embeddings: bool = False
    tokenizer: str | None = None  # a model name or a path; None is the estimate
    context_limit: int | None = None  # a longer prompt fails as "prompt too long"
    graph_cap: int | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # on top of each scenario's own
    many_valued: tuple[tuple[str, bool], ...] = ()
    model: str | None = None
    model_roles: tuple[str, ...] = ()
    hindsight: bool | None = None  # None: only for conversations with tool calls and no questions

    def __post_init__(self) -> None:
        if not self.memories:
            raise MemdashError("No memory is chosen. Name at least one, such as graph.")
        if self.protocol not in PROTOCOLS:
            raise MemdashError(f'There is no protocol "{self.protocol}". Use fair or article.')
        for name in ("budget", "context_limit", "graph_cap"):
            value = getattr(self, name)
            if value is not None and value < 1:
                raise MemdashError(f"The {name.replace('_', ' ')} is {value}. Use 1 or more.")
        for role in self.model_roles:
            if role not in MODEL_ROLES:
                raise MemdashError(
                    f'"{role}" is not a role. Choose from: {", ".join(MODEL_ROLES)}.'
                )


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
