"""Any memory in an agent's loop, sending exactly what it sent in the comparison."""

import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

from memdash.conversation.dates import read_time
from memdash.conversation.model import Scenario
from memdash.conversation.values import arguments_text
from memdash.core import EPISODE_FIELDS, Call, Fact, MemdashError, Memory, Turn
from memdash.library.choice import Choice
from memdash.library.live.conversation import LiveConversation, Sending
from memdash.library.live.forms import Form
from memdash.replay.context import context_of
from memdash.replay.parts import memory_options

if TYPE_CHECKING:
    from memdash.memories.graph.durable import DurableGraphMemory

_DETAILS = ("session", "role", "call_id", *EPISODE_FIELDS)


class AgentMemory:
    """One conversation's memory. Threads and asyncio tasks may share it: their calls take turns.

    An agent with tools passes its whole history to `messages` before each request:

    >>> history = [{"role": "user", "content": "Which order is late?"}]
    >>> for order in "ABCDE":
    ...     call = {"id": order, "type": "function", "function": {"name": "get", "arguments": "{}"}}
    ...     history.append({"role": "assistant", "content": None, "tool_calls": [call]})
    ...     history.append({"role": "tool", "tool_call_id": order, "content": "on time " * 50})
    >>> sent = AgentMemory("clearing", budget=400).messages(history)
    >>> [message["content"][:16] for message in sent if message["role"] == "tool"][1:3]
    ['[result cleared]', 'on time on time ']

    A chat shows it each turn, and asks it for lines to put before a question:

    >>> memory = AgentMemory("graph", budget=16)
    >>> memory.observe("Ann", "Billing is owned by Team Sedge.")
    1
    >>> memory.recall("Who owns billing?")
    ['Ann: Billing is owned by Team Sedge.']

    `model`, `caching` and `cache_seconds` say which provider's rules `messages` follows, and where
    it puts cache breakpoints. With a `path`, the turns given to `observe` live in that SQLite file,
    which other processes may share. `settings` are those of `memdash run`, such as budget=512.
    """

    def __init__(
        self,
        memory: Choice = "graph",
        *,
        path: str | os.PathLike[str] | None = None,
        system: str | None = None,
        model: str | None = None,
        caching: str = "all",
        cache_seconds: float = 300,
        **settings: Any,
    ) -> None:
        if not isinstance(path, str | os.PathLike | None):
            raise MemdashError(f"The path is {path!r}. Make it a string or a Path.")
        sending = Sending(memory, system, model, caching, cache_seconds, **settings)
        self._kind = sending.kind
        self._live = LiveConversation(sending, Form())
        if path is not None and self._kind.name != "graph":
            raise MemdashError(
                f"Only graph can be kept in a file. Leave the path out for {memory}."
            )
        scenario = Scenario("agent", (), system=system)
        self._options = memory_options(scenario, sending.spec, sending.parts, labelled=False)
        self._lock, self._is_closed = threading.RLock(), False
        self._turns: dict[int, Turn] = {}
        self._last = 0
        self._file: DurableGraphMemory | None = None
        if path is not None:
            from memdash.memories.graph import durable

            self._file = durable.DurableGraphMemory(os.fsdecode(path), self._options, self._note)
        self._memory: Memory = self._file or self._kind.factory(self._options)

    def messages(self, history: Iterable[Any]) -> list[Any]:
        """The messages to send, given all of the conversation's so far. Nothing given is changed.

        They may be OpenAI's chat messages or Responses items, or Anthropic's messages, as dicts
        or as the SDKs' objects. Keep the whole history, and never the list that this returns.
        """
        if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable):
            raise MemdashError(
                f"The history is a {type(history).__name__}. Pass a list of messages."
            )
        if self._file:
            raise MemdashError("messages() keeps no file, since you keep the history. Omit path.")
        with self._lock:
            return self._live.messages(list(history))

    def observe(
        self,
        speaker: str,
        text: str,
        *,
        at: datetime | str | None = None,
        calls: Iterable[Call | Mapping[str, Any]] | None = None,
        **details: str | None,
    ) -> int:
        """Takes in a turn and returns its number. With a path, it is on disk by then.

        `calls` are the tools that the speaker called, each like {"name": "get_order",
        "arguments": {"id": "A-17"}}, or as OpenAI's `tool_calls` hold them.
        `details` are session, role, call_id, thought, action, outcome and feedback.
        """
        given: dict[str, Any] = {name: v for name, v in details.items() if v is not None}
        for name, value in {"speaker": speaker, "text": text, **given}.items():
            if name not in ("speaker", "text", *_DETAILS):
                raise MemdashError(f'A turn has no "{name}". Choose from: {", ".join(_DETAILS)}.')
            _check_text(f"The turn's {name}", value)
        given |= {"at": None if at is None else read_time(at), "calls": _calls(calls)}
        with self._lock:
            if self._is_closed:
                raise MemdashError("This memory is closed. Open a new AgentMemory to go on.")
            turn = Turn(self._last + 1, speaker, text, **given)
            if self._file:
                return self._file.append(turn)
            self._note(turn)
            self._memory.observe(turn)
            return turn.number

    def recall(self, question: str, budget: int | None = None) -> list[str]:
        """The lines to put before the question, in turn order. `history` ignores the budget."""
        _check_text("The question", question)
        budget = self._options.budget if budget is None else budget
        if not (isinstance(budget, Real) and budget >= 1):
            raise MemdashError(f"The budget is {budget!r}. Use 1 or more.")
        with self._lock:  # a ranking is lazy, so the cut reads the memory too
            ranked = self._memory.recall(question)
            count_tokens = self._options.count_tokens
            return list(context_of(ranked, self._kind, self._turns, budget, count_tokens).lines)

    def facts(self) -> list[Fact]:
        """The graph's whole history. A current fact's `superseded_at` is None."""
        if not hasattr(self._memory, "facts"):
            raise MemdashError(f"{self._kind.name} keeps no facts. Use graph.")
        with self._lock:
            return list(self._memory.facts())

    def close(self) -> None:
        """Closes the file, if there is one. No turn is taken afterwards."""
        with self._lock:
            self._is_closed = True
            if self._file:
                self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _note(self, turn: Turn) -> None:
        self._last = turn.number
        if self._kind.retrieves or self._kind.recalls_with:
            self._turns[turn.number] = turn  # the cut joins neighbouring passages by their turn
        elif turn.at:  # without its text, so that the memory can forget it
            self._turns[turn.number] = Turn(turn.number, "", "", turn.at)


def _check_text(what: str, value: object) -> None:
    if not isinstance(value, str):
        raise MemdashError(f"{what} is {value!r}. Make it a string.")


def _calls(given: Any) -> tuple[Call, ...]:
    try:
        return tuple(map(_call, () if given is None else given))
    except (TypeError, ValueError, LookupError):
        raise MemdashError(
            f"The turn's calls are {given!r}. Write them like "
            '[{"name": "get_order", "arguments": {"id": "A-17"}}].'
        ) from None


def _call(given: Any) -> Call:
    record = asdict(given) if isinstance(given, Call) else dict(given)
    call_id = record.get("id")
    record = dict(record.get("function", record))
    # An unknown key may hold the arguments, which would then be lost in silence.
    if not isinstance(record["name"], str) or record.keys() - {"name", "arguments", "id"}:
        raise ValueError(given)
    return Call(record["name"], arguments_text(record.get("arguments")), call_id and str(call_id))
