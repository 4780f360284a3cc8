"""The records and protocols that every layer shares."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np

TokenCounter = Callable[[str], int]
# Told the share of the work that is done, from 0 to 1, and what is being done.
Progress = Callable[[float, str], None]

EPISODE_FIELDS = ("thought", "action", "outcome", "feedback")


class MemdashError(Exception):
    """A problem that the user can fix. The message names the place and the fix.

    >>> import memdash
    >>> try:
    ...     memdash.AgentMemory("window", budget=0)
    ... except memdash.MemdashError as error:
    ...     print(error)
    The budget is 0. Use 1 or more.
    """


class ItemError(MemdashError):
    """One turn or question failed, and whatever raised this can go on to the next.

    A memory of your own raises it to give up one turn. Any other error costs the conversation.

    >>> import memdash
    >>> class Choosy(list):
    ...     def observe(self, turn):
    ...         if not turn.text.isascii():
    ...             raise ItemError("it stores ASCII only")
    ...         self.append(Snippet.of(turn))
    ...     recall = contents = lambda self, *question: self
    >>> turns = [{"speaker": "Ann", "text": text} for text in ("Olá.", "Hello.")]
    >>> asked = {"speaker": "Bo", "text": "What was said?", "turn_type": "query"}
    >>> list(memdash.compare([*turns, asked], memories=lambda: Choosy()).outcomes["context"][0])
    ['Ann: Hello.']
    """


def missing_extra(feature: str, extra: str) -> MemdashError:
    return MemdashError(
        f'{feature} needs the "{extra}" extra. '
        "In your memdash checkout, with its virtual environment active, run: "
        f'pip install -e ".[{extra}]"'
    )


def no_progress(done: float, doing: str) -> None:
    """The `Progress` of a caller that shows none."""


def date_line(day: date) -> str:
    """The line of a prompt that dates those after it."""
    return f"[{day.isoformat()}]"


@dataclass(frozen=True, slots=True)
class Call:
    """One use of a tool by an agent."""

    name: str
    arguments: str = "{}"  # JSON text, or the free text of a tool that takes no JSON
    id: str | None = None  # as the log has it; its result names it in `Turn.call_id`

    def __str__(self) -> str:
        return f"[call: {self.name} {self.arguments}]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """The tokens that a log recorded for one request. No token is in two of these."""

    plain: int = 0
    read: int = 0  # from the cache
    written: int = 0  # to the cache, for its usual lifetime
    written_1h: int = 0
    output: int = 0
    fast: bool = False  # served in Anthropic's fast mode, which has prices of its own

    @property
    def prompt(self) -> int:
        return self.plain + self.read + self.written + self.written_1h


@dataclass(frozen=True, slots=True, kw_only=True)
class Compaction:
    """A point at which the logged agent put a summary in the place of its history."""

    summary_tokens: int = 0  # estimated from its text; 0 where the log does not show it
    tokens_before: int = 0  # the prompt that was compacted; 0 where the log does not say
    usage: Usage | None = None  # of the summarising request, which is also a side request
    manual: bool = False  # the user asked for it


@dataclass(frozen=True, slots=True)
class Turn:
    """One message, as a memory sees it: no labels.

    >>> Turn(2, "Agent", "One moment.", calls=(Call("find_order", '{"id": "A-17"}'),)).line
    'Agent: One moment. [call: find_order {"id": "A-17"}]'
    """

    number: int  # from 1 in file order; questions take numbers too
    speaker: str
    text: str
    at: datetime | None = None  # without a zone; times that had one are in UTC
    session: str | None = None
    role: str | None = None  # "user", "assistant" or "tool", where the source says
    thought: str | None = None
    action: str | None = None
    outcome: str | None = None
    feedback: str | None = None
    calls: tuple[Call, ...] = ()
    model: str | None = None  # the model that wrote this turn, where the log says
    usage: Usage | None = None  # of the request that this turn is the reply to
    call_id: str | None = None  # on a tool's turn: the call that it answers
    compaction: Compaction | None = None  # the logged agent compacted just before this turn
    inherited: bool = False  # copied from the parent of a fork or sub-agent, which paid for it

    @property
    def body(self) -> str:
        """The text with any episode fields and calls, so that no memory sees more than another."""
        if not (self.calls or self.thought or self.action or self.outcome or self.feedback):
            return self.text
        fields = (f"[{name}: {value}]" for name in EPISODE_FIELDS if (value := getattr(self, name)))
        return " ".join(filter(None, (self.text, *fields, *map(str, self.calls))))

    @property
    def line(self) -> str:
        return f"{self.speaker}: {self.body}"


@dataclass(frozen=True, slots=True)
class Fact:
    """A typed edge with its source. A later turn may close it; nothing rewrites it."""

    subject: str
    predicate: str  # UPPER_SNAKE
    object: str
    turn: int
    negated: bool = False
    superseded_at: int | None = None
    sentence: str = ""
    span: tuple[int, int] | None = None  # where `sentence` stands in its turn's text
    tense: str = "present"  # or "past" or "future": when it holds, seen from when it was said
    holds_from: date | None = None  # the day from which it holds, where its sentence names one
    is_record: bool = False  # a field of a tool's JSON result, and not read from prose
    is_link: bool = False  # such a field whose value is the id of another record


@dataclass(frozen=True, slots=True)
class Snippet:
    """One line of context and the numbers of the turns that it came from.

    >>> whole = Snippet.of(Turn(7, "Ann", "Billing is with Team Sedge."))
    >>> whole == Snippet("Ann: Billing is with Team Sedge.", sources=(7,))
    True
    """

    text: str
    sources: tuple[int, ...]
    facts: tuple[Fact, ...] = ()  # the edges that led here, for memories that have edges
    span: tuple[int, int] | None = None  # for a passage: where it stands in its turn's body
    appended: bool = False  # goes after the other lines, so that they stay a cacheable prefix

    @classmethod
    def of(cls, turn: Turn) -> Snippet:
        return cls(turn.line, (turn.number,))


class Size(NamedTuple):
    """What a line adds to a prompt. `tally.py` turns sums of these into tokens."""

    words: int
    characters: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Message(Snippet):
    """A line of a request that is a message of its own. `Dialogue` makes them.

    Any other snippet in a request is recalled text, which is sent in a user's message.
    """

    turn: Turn  # as it is sent, with its role and its ids
    size: Size
    edited: bool = False  # it is not what the conversation said, such as a cleared result


class Memory(Protocol):
    """What a memory of your own must do. It ranks, and memdash cuts the ranking to the budget.

    >>> import memdash
    >>> class NewestFirst:
    ...     def __init__(self):
    ...         self.snippets = []
    ...     def observe(self, turn):
    ...         self.snippets.append(Snippet.of(turn))
    ...     def recall(self, question):
    ...         return reversed(self.snippets)
    ...     def contents(self):
    ...         return self.snippets
    >>> memory = memdash.AgentMemory(NewestFirst, budget=6)
    >>> memory.observe("Ann", "Lunch is at one."), memory.observe("Ann", "Make that two.")
    (1, 2)
    >>> memory.recall("When is lunch?")
    ['Ann: Make that two.']
    """

    def observe(self, turn: Turn) -> None: ...

    def recall(self, question: str) -> Iterable[Snippet]:
        """Snippets, best first, with no side effects. May be lazy."""

    def contents(self) -> Iterable[Snippet]:
        """Everything that it still holds."""


class Policy(Memory, Protocol):
    """A memory that builds an agent's whole request itself. The harness cuts nothing from it."""

    def request(self, question: Message | None) -> list[Snippet]:
        """What to send after the turns so far, the ones being answered included.

        A written `question` is no turn, and ends the list. A list that was returned may be
        returned again with more at its end, which saves reading it twice; it never changes
        otherwise.
        """


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One unit-length float32 row per text."""


class Extractor(Protocol):
    def extract(self, turn: Turn) -> Sequence[Fact]:
        """The facts that a turn asserts. A negated fact retracts its positive twin."""


class Summariser(Protocol):
    def summarise(self, lines: Sequence[str], tokens: int) -> Sequence[str]:
        """Fewer lines, about `tokens` in all, that keep the decisions, rules and names."""


@dataclass(frozen=True, slots=True)
class Lesson:
    text: str
    reason: str
    sources: tuple[int, ...]
    replaces: str | None = None  # the text of the rule that this one revises


@dataclass(frozen=True, slots=True)
class Reflection:
    lessons: tuple[Lesson, ...] = ()
    gaps: tuple[str, ...] = ()


class Reflector(Protocol):
    def reflect(self, episodes: Sequence[Turn], rules: Sequence[str]) -> Reflection: ...
