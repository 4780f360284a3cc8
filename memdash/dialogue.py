"""A conversation as the messages of a chat API. Calls are paired with their results here alone."""

from collections import deque
from collections.abc import Collection
from dataclasses import replace

from memdash.core import Call, Message, TokenCounter, Turn
from memdash.tally import measure
from memdash.text import estimate_tokens

TASK_TOKENS = 20_000


class Dialogue:
    """The turns so far, each with a role, each call with an id and each result with its call.

    `agents` are the speakers to take for assistants where a turn has no role. Turns are known by
    their numbers.
    """

    def __init__(
        self, count_tokens: TokenCounter = estimate_tokens, agents: Collection[str] = ()
    ) -> None:
        self._count_tokens, self._agents = count_tokens, frozenset(agents)
        self.messages: dict[int, Message] = {}
        self.call_of: dict[int, tuple[int, Call]] = {}  # for a result: the calling turn, and call
        self.results_of: dict[int, list[int]] = {}  # for a turn with calls
        self.late_results: set[int] = set()  # those that the log itself parts from their call
        # What the user has said: the newest up to TASK_TOKENS, and always the first message.
        self.task: set[int] = set()
        # The agent's own turns, from its last reply to the user onwards.
        self.thread: set[int] = set()
        self._said: deque[tuple[int, int]] = deque()  # the user's newest turns, with their tokens
        self._said_tokens = self._first = 0
        self._open: list[tuple[int, Call]] = []  # calls with no result yet, oldest first
        self._speaking: Turn | None = None  # the last turn that was no result

    @property
    def awaits_reply(self) -> bool:
        """Whether an agent would send a request now: the user spoke, or every result is in."""
        last = self._speaking
        if last is None or last.role != "assistant":
            return True
        return bool(last.calls) and len(self.results_of[last.number]) == len(last.calls)

    def add(self, turn: Turn) -> Message:
        """The turn as a message. Adding a turn again changes nothing."""
        if known := self.messages.get(turn.number):
            return known
        role = self._role_of(turn)
        if role == "tool":
            turn = self._paired(turn)
        elif role == "assistant":
            turn = self._with_ids(turn)
            self.thread.add(turn.number)
        else:
            self._note_user(turn)
        turn = turn if turn.role == role else replace(turn, role=role)
        if role != "tool":
            self._speaking = turn
        message = self.messages[turn.number] = self.message(turn)
        return message

    def message(self, turn: Turn, *, edited: bool = False) -> Message:
        """A message for any turn, which does not become part of the conversation."""
        line = turn.line
        size = measure(line, self._count_tokens)
        return Message(line, (turn.number,), turn=turn, size=size, edited=edited)

    def replaced(self, number: int, text: str) -> Message:
        """A result with a placeholder or an excerpt for its text."""
        return self.message(replace(self.messages[number].turn, text=text), edited=True)

    def block(self, number: int) -> list[int]:
        """The turns that stay or go with this one: a turn with calls, and all its results."""
        caller = self.call_of[number][0] if number in self.call_of else number
        return [caller, *self.results_of.get(caller, ())]

    def _role_of(self, turn: Turn) -> str:
        if turn.role in ("user", "assistant", "tool"):
            return turn.role
        if turn.calls:
            return "assistant"
        if turn.call_id or any(call.name == turn.speaker for _, call in self._open):
            return "tool"
        return "assistant" if self.messages and turn.speaker in self._agents else "user"

    def _with_ids(self, turn: Turn) -> Turn:
        if not all(call.id for call in turn.calls):
            calls = (
                call if call.id else replace(call, id=f"call_{turn.number}_{place}")
                for place, call in enumerate(turn.calls, 1)
            )
            turn = replace(turn, calls=tuple(calls))
        if turn.calls:
            self.results_of[turn.number] = []
            self._open += ((turn.number, call) for call in turn.calls)
        return turn

    def _paired(self, result: Turn) -> Turn:
        """By its id; without one, by its tool's name and then in order. The latest calls lead."""
        waiting = sorted(self._open, key=lambda each: -each[0])
        if result.call_id:
            matches = [each for each in waiting if each[1].id == result.call_id]
        else:
            latest = self._speaking and self._speaking.number
            matches = [each for each in waiting if each[1].name == result.speaker]
            matches = matches or [each for each in waiting if each[0] == latest]
        if not matches:
            return result
        caller, call = self.call_of[result.number] = matches[0]
        self._open.remove(matches[0])
        self.results_of[caller].append(result.number)
        if self._speaking and self._speaking.number != caller:
            self.late_results.add(result.number)
        return result if result.call_id else replace(result, call_id=call.id)

    def _note_user(self, turn: Turn) -> None:
        last = self._speaking
        if last and last.role == "assistant" and not last.calls:
            self.thread = {last.number}
        tokens = estimate_tokens(turn.text)
        self.task.add(turn.number)
        self._said.append((turn.number, tokens))
        self._said_tokens += tokens
        while self._said_tokens > TASK_TOKENS and len(self._said) > 1:
            number, tokens = self._said.popleft()
            self._said_tokens -= tokens
            self.task.discard(number)
        self._first = self._first or turn.number
        self.task.add(self._first)
