"""A team's own trimming as a contestant: a function from OpenAI chat messages to such messages."""

import inspect
import reprlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from memdash.chat import Chat, chat_message
from memdash.core import Call, ItemError, MemdashError, Message, Snippet, Turn
from memdash.dialogue import Dialogue
from memdash.memories.options import MemoryOptions
from memdash.memories.plugins.guard import Wall

_ROLES = ("system", "developer", "user", "assistant", "tool")


class Filter:
    """Makes a contestant of a function from OpenAI chat messages to such messages.

    The function gets the whole conversation before each request. What it returns is scored and
    billed as it is. If it has a `budget` parameter, `decide` tries it at several budgets.

    >>> import memdash
    >>> last_three = Filter(lambda messages: messages[-3:])
    >>> log = [{"role": "user", "content": "Refund my order."}]
    >>> for number, (tool, given) in enumerate([("find", ""), ("wait", ""), ("pay", "AB-1042")]):
    ...     call = {"id": f"c{number}", "function": {"name": tool, "arguments": given}}
    ...     log.append({"role": "assistant", "tool_calls": [call]})
    ...     result = "Order AB-1042" if tool == "find" else "Done"
    ...     log.append({"role": "tool", "tool_call_id": f"c{number}", "content": result})
    >>> memdash.compare(log, memories={"mine": last_three}).outcomes["cause"].tolist()
    ['invalid_request']
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise MemdashError(f"Filter takes a function of a list of messages, not {function!r}.")
        self.function = function
        self.__name__ = getattr(getattr(function, "func", function), "__name__", "filter")
        try:
            self.takes_budget = "budget" in inspect.signature(function).parameters
        except ValueError:  # a built-in with no signature, such as list
            self.takes_budget = False

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """The function itself, so that `@Filter` leaves it usable."""
        return self.function(*arguments, **named)


class FilteredHistory:
    """The `Policy` that runs a filter, and finds which turn each returned message stands for."""

    def __init__(self, load: Callable[[], Filter], options: MemoryOptions) -> None:
        self._filter, self._wall = load(), Wall(load)
        self._named = {"budget": options.budget} if self._filter.takes_budget else {}
        self._dialogue = options.dialogue or Dialogue(options.count_tokens)
        self._system = options.system or ""
        self._chat: dict[int, Chat] = {}  # by turn
        self._turns_with: defaultdict[object, list[int]] = defaultdict(list)  # by `_key`

    def observe(self, turn: Turn) -> None:
        chat = self._chat[turn.number] = chat_message(self._dialogue.add(turn).turn)
        for key in _keys(chat):
            self._turns_with[key].append(turn.number)

    def recall(self, question: str) -> Iterator[Snippet]:
        return reversed(self.request(None))

    def contents(self) -> list[Snippet]:
        return list(self._dialogue.messages.values())

    def request(self, question: Message | None) -> list[Snippet]:
        asked = [chat_message(question.turn)] if question else []
        system = [{"role": "system", "content": self._system}] if self._system else []
        given = [*system, *map(_copy, (*self._chat.values(), *asked))]
        sent = self._wall.call(
            "The filter failed", lambda: _checked(self._filter(given, **self._named))
        )
        if question and sent[-1:] == asked:
            return [*self._lines(sent[:-1]), question]
        return self._lines(sent)

    def _lines(self, sent: list[Chat]) -> list[Snippet]:
        lines: list[Snippet] = []
        caller = 0
        for chat, number in zip(sent, self._numbers(sent), strict=True):
            if chat["role"] == "system":  # the log's own is sent with every request
                added = (chat["content"] or "").replace(self._system, "", 1).strip()
                lines += [Snippet(added, ())] if added else []
                continue
            if chat["role"] == "tool":  # a log may use one id twice, so the call before it decides
                results = self._dialogue.results_of.get(caller, ())
                named = self._turns_with.get(_keys(chat)[0], ())
                number = next((each for each in results if each in named), number)
            else:
                caller = number
            is_same = chat == self._chat.get(number)
            lines.append(self._dialogue.messages[number] if is_same else self._edited(chat, number))
        return lines

    def _numbers(self, sent: list[Chat]) -> list[int]:
        """Each message's turn, or 0. Of turns that are alike, it is the latest that keeps order."""
        numbers, before = [], max(self._chat, default=0) + 1
        for chat in reversed(sent):
            alike = self._turns_with.get(_keys(chat)[0], [0])
            if len(alike) > 1:
                alike = alike[: bisect_left(alike, before)] or alike
                alike = [each for each in alike if self._chat[each] == chat] or alike
            numbers.append(alike[-1])
            before = alike[-1] if alike[-1] and chat["role"] != "tool" else before
        return numbers[::-1]

    def _edited(self, chat: Chat, number: int) -> Message:
        new = Turn(0, chat["role"].title(), "", role=chat["role"], call_id=chat.get("tool_call_id"))
        turn = self._dialogue.messages[number].turn if number else new
        calls = (Call(**each["function"], id=each["id"]) for each in chat.get("tool_calls", ()))
        turn = replace(turn, text=chat["content"] or "", calls=tuple(calls))
        return self._dialogue.message(turn, edited=True)


def _keys(chat: Chat) -> list[object]:
    """What a message is known by, whatever else in it is changed."""
    if chat["role"] == "tool":
        return [("result", chat["tool_call_id"])]
    ids: list[object] = [("call", call["id"]) for call in chat.get("tool_calls", ())]
    return ids or [(chat["role"], chat["content"])]


def _copy(chat: Chat) -> Chat:
    """The function may change what it is given."""
    if "tool_calls" not in chat:
        return chat.copy()
    return chat | {"tool_calls": [c | {"function": {**c["function"]}} for c in chat["tool_calls"]]}


def _checked(returned: Any) -> list[Chat]:
    """The messages, spelled as `chat_message` spells them."""
    if not isinstance(returned, list | tuple | Iterator):
        raise ItemError(f"it returned {reprlib.repr(returned)}, not a list of messages.")
    return [_spelled(each) for each in returned]


def _spelled(message: Any) -> Chat:
    if not (isinstance(message, dict) and message.get("role") in _ROLES):
        raise ItemError(f'it gave {reprlib.repr(message)}, not a dict with a chat "role".')
    role, text = message["role"].replace("developer", "system"), message.get("content") or ""
    if not isinstance(text, str):
        text = "\n".join(part.get("text", "") for part in text)
    if role == "tool":
        return {"role": role, "tool_call_id": message.get("tool_call_id"), "content": text}
    if not (calls := message.get("tool_calls")):
        return {"role": role, "content": text}
    named = ((call["id"], call["function"]) for call in calls)
    made = tuple(Call(each["name"], str(each["arguments"]), id) for id, each in named)
    return chat_message(Turn(0, "", text, role=role, calls=made))
