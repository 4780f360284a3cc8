"""One running conversation: the replay builds its request, and this sends that as given."""

import re
import warnings
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from operator import is_
from typing import Any, NamedTuple

from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Message, Snippet, Turn
from memdash.cost.breakpoints import Marks
from memdash.library.choice import Choice, chosen_spec
from memdash.library.live.forms import ANTHROPIC_MARK, OPENAI_MARK, Form, Mark
from memdash.library.live.history import Entry, History
from memdash.memories.registry import memory_kind
from memdash.replay.parts import build_parts
from memdash.replay.request import Request
from memdash.replay.session import Session
from memdash.replay.spec import SetUp
from memdash.text import common_length

_CACHING = ("all", "repeated", "system", "off")  # as a bill names them
_MOST_MARKS = 3  # among the messages: Anthropic takes four, and the system prompt needs one
_HOUR = 3600
# These want the last reply's thinking back after an edit too. Later models refuse it then.
_UNBOUND_THINKING = re.compile(
    r"claude-(3|(opus|sonnet|haiku)-4|(opus|sonnet|fable|mythos)-5(?![-.]\d\b)|mythos-preview)"
)


class Sending:
    """The arguments of `AgentMemory` or of an adapter, checked."""

    def __init__(
        self,
        memory: Choice,
        system: str | None = None,
        model: str | None = None,
        caching: str = "all",
        cache_seconds: float = 300,
        **settings: Any,
    ) -> None:
        if not all(isinstance(each, str | None) for each in (system, model)):
            raise MemdashError("The system prompt and the model's name must be strings.")
        if caching not in _CACHING:
            raise MemdashError(f"caching is {caching!r}. Choose from: {', '.join(_CACHING)}.")
        if not (isinstance(cache_seconds, int | float) and cache_seconds >= 0):
            raise MemdashError(f"cache_seconds is {cache_seconds!r}. Use 0 or more.")
        self.system, self.model = system, model
        self.caching, self.cache_seconds = caching, cache_seconds
        spec = self.spec = chosen_spec(memory, settings)
        kind = self.kind = memory_kind(spec.memories[0])
        if len(spec.memories) > 1 or kind.ceiling:
            raise MemdashError("An agent needs one memory that uses no labels, such as graph.")
        if kind.always_policy:
            raise MemdashError(f"{kind.name} needs no memdash in your agent. Use its own code.")
        if spec.protocol != "fair" or spec.context_limit:
            raise MemdashError("protocol and context_limit are for comparisons. Set a budget.")
        self.set_up = SetUp(kind.name, spec.budget if kind.takes_budget else None)
        self.parts = build_parts(spec, reads=False)


class _Piece(NamedTuple):
    """An entry as it is sent, or a message of recalled text. Each count includes those before."""

    chain: int  # a digest of all that is sent up to its end
    lines: int  # of the replay's request
    items: int
    entries: int  # of the history, whether they are sent or not


class LiveConversation:
    def __init__(self, sending: Sending, form: Form) -> None:
        self._history = History(form)
        self._sending, self._form = sending, form
        self._session: Session | None = None
        self._turns: list[Turn] = []  # that the session has seen
        self._times: list[datetime] = []  # when each of them happened
        self._asked_at: datetime | None = None
        self._asked: dict[int, int] = {}  # by a reply's entry: the chain of the request for it
        self._lines: list[Snippet] = []
        self._pieces = [_Piece(0, 0, 0, 0)]
        self._items: list[Any] = []
        self._marks = Marks()  # counted in pieces
        self._model = ""

    def messages(self, items: list[Any], model: str | None = None) -> list[Any]:
        history, model = self._history, (self._sending.model or model or "").lower()
        history.read(items)
        if model != self._model:  # its rules for thinking may differ
            self._model, history.settled = model, 0
        if not history.turns:
            return items
        if not history.settled == len(history.entries) == self._pieces[-1].entries:
            self._lay_out(self._next_request(), history.settled)
            history.settled = len(history.entries)
        self._asked_at = _now()
        self._asked[len(self._history.entries)] = self._pieces[-1].chain
        return self._marked(self._items.copy())

    def _next_request(self) -> Request:
        sending, turns = self._sending, self._history.turns
        if not self._session or turns[: len(self._turns)] != self._turns:
            del self._times[common_length(turns, self._turns) :]
            self._turns, self._marks = [], Marks()
            self._session = Session(
                Scenario("agent", (), system=sending.system or self._history.system),
                [sending.set_up],
                sending.spec,
                sending.parts,
                is_loop=True,
                cache_seconds=sending.cache_seconds,
            )
        # A policy clears when the cache has expired. A reply dates from the request for it.
        is_timed, now = self._session.is_policy(sending.set_up), _now()
        for turn in turns[len(self._turns) :]:
            if turn.number > len(self._times):
                self._times.append((turn.role == "assistant" and self._asked_at) or now)
            self._turns.append(turn)
            at = turn.at or (self._times[turn.number - 1] if is_timed else None)
            self._session.observe(replace(turn, at=at))
        request = self._session.requests()[sending.set_up]
        if request.error:
            warnings.warn(f"The memory failed, so all is sent: {request.error}", stacklevel=4)
        return request

    def _lay_out(self, request: Request, settled: int) -> None:
        """Brings the pieces up to date, from the first that differs from the last request's."""
        lines, pieces = request.messages, self._pieces
        same = sum(takewhile(bool, map(is_, lines, self._lines)))
        self._lines, reused = lines, len(pieces)
        while reused > 1 and ((last := pieces[reused - 1]).lines >= same or last.entries > settled):
            reused -= 1
        replaced = [piece.chain for piece in pieces[reused:]]
        del pieces[reused:], self._items[pieces[-1].items :]
        self._add_turnless(self._history.entry_of[0])
        while (start := pieces[-1].lines) < len(lines):
            index, end = self._entry_at(start), start + 1
            while end < len(lines) and self._entry_at(end) == index:
                end += 1
            if index is None:
                text = "\n".join(line.text for line in lines[start:end])
                self._add([self._form.user(text)], text, end, pieces[-1].entries)
            else:
                self._add_turnless(index)
                self._add_entry(index, lines[start:end], end, request)
        self._add_turnless(len(self._history.entries))

        shared = reused - 1 + common_length((each.chain for each in pieces[reused:]), replaced)
        stable = len(pieces) - 1
        while pieces[stable].lines > request.stable_length:
            stable -= 1
        ends = {"all": stable, "repeated": min(shared, stable)}
        self._marks = self._marks.after(shared, ends.get(self._sending.caching, 0))

    def _entry_at(self, place: int) -> int | None:
        line = self._lines[place]
        return self._history.entry_of[line.turn.number - 1] if isinstance(line, Message) else None

    def _add_turnless(self, before: int) -> None:
        """What is no turn is never left out: a system message, or an image with no text."""
        for index in range(self._pieces[-1].entries, before):
            if not self._history.entries[index].turns:
                self._add_entry(index, [], self._pieces[-1].lines, None)

    def _add_entry(self, index: int, lines: list[Any], end: int, request: Request | None) -> None:
        entry = self._history.entries[index]
        items, key = entry.items, entry.digest
        if entry.role == "assistant":  # goes whole, even with results of the provider's own tools
            if index < self._pieces[-1].entries:
                items = []
            elif entry.has_thinking and not self._keeps_thinking(index, request):
                items = [each for item in items if (each := self._form.without_thinking(item))]
                key += 1
        elif len(lines) < len(entry.turns) or (lines and any(line.edited for line in lines)):
            items, key = self._edited(entry, lines)
        self._add(items, key, end, index + 1)

    def _edited(self, entry: Entry, lines: list[Message]) -> tuple[list[Any], int]:
        sent = {line.turn.number: line.turn.text if line.edited else True for line in lines}
        texts = [sent.get(turn.number, False) for turn in entry.turns if turn.role == "tool"]
        keeps_rest = all(turn.number in sent for turn in entry.turns if turn.role != "tool")
        item = self._form.with_results(entry.items[0], texts, keeps_rest)
        return [item], hash((entry.digest, *texts, keeps_rest))

    def _add(self, items: list[Any], key: object, lines: int, entries: int) -> None:
        self._items += items
        chain = hash((self._pieces[-1].chain, key))
        self._pieces.append(_Piece(chain, lines, len(self._items), entries))

    def _keeps_thinking(self, index: int, request: Request | None) -> bool:
        """Claude's thinking is valid only after the very request that it was a reply to."""
        before, set_up = self._pieces[-1], self._sending.set_up
        if _UNBOUND_THINKING.search(self._model):
            return True
        if index in self._asked:
            return self._asked[index] == before.chain
        # Another process sent that request. It is known only if nothing can have been cut from it.
        if not (self._session and index and before.chain == self._history.entries[index - 1].chain):
            return False
        fitted = request and request.tokens_in(before.lines) <= (set_up.budget or 0)
        return bool(fitted or not set_up.budget or self._session.is_policy(set_up))

    def _marked(self, items: list[Any]) -> list[Any]:
        if self._sending.caching == "off" or not (mark := self._mark()):
            return items
        entries = self._history.entries
        own = [each for entry in entries if entry.marks for each in entry.marks]
        ends = [self._pieces[each].items for each in dict.fromkeys(reversed(self._marks)) if each]
        if own:  # they count towards the limit, and lifetimes must not be mixed
            mark, ends = mark._replace(value=own[0]), ends[: max(_MOST_MARKS - len(own), 0)]
        else:
            ends.append(len(list(takewhile(lambda entry: entry.role == "system", entries))))
        for end in ends:
            # Where a message can carry no breakpoint, the nearest before it does.
            for place in reversed(range(end)):
                if marked := self._form.marked(self._items[place], mark):
                    items[place] = marked
                    break
        return items

    def _mark(self) -> Mark | None:
        """None unless the provider is known to need breakpoints: the others refuse them."""
        model, api = self._model, self._history.api
        if "claude" in model or (api == "anthropic" and not model):
            lifetime = {"ttl": "1h"} if self._sending.cache_seconds >= _HOUR else {}
            mark = Mark(ANTHROPIC_MARK, {"type": "ephemeral", **lifetime})
            return None if api == "responses" else mark
        if not (model and api in ("chat", "responses")):
            return None
        from memdash.cost.rules import rules_for

        mark = Mark(OPENAI_MARK, {"mode": "explicit"}, "text" if api == "chat" else "input_text")
        return mark if rules_for(model).breakpoints else None


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
