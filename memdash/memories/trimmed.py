"""What the policies that clear tool results share: every turn, with some results blanked."""

from collections.abc import Iterator, Mapping, Sequence

from memdash.core import Message, Snippet, Turn
from memdash.dialogue import Dialogue
from memdash.english.counts import counted
from memdash.memories.inside import DISTILLED, HELD, Inside, fates_of, missing_rows, snippet_rows
from memdash.memories.options import MemoryOptions
from memdash.tally import Tally


class TrimmedHistory:
    """A `Policy` whose subclass says, in `observe`, which results to clear and when."""

    def __init__(self, options: MemoryOptions) -> None:
        self.dialogue = options.dialogue or Dialogue(options.count_tokens)
        self.batches: list[int] = []  # the turns at which results were cleared
        self._messages: list[Snippet] = []
        self._places: dict[int, int] = {}  # in `_messages`, by turn
        self._tally = Tally()

    @property
    def tokens(self) -> int:
        return self._tally.tokens

    def append(self, turn: Turn) -> Message:
        message = self.dialogue.add(turn)
        self._places[turn.number] = len(self._messages)
        self._messages.append(message)
        self._tally.add(message.size)
        return message

    def clear(self, placeholders: Mapping[int, Message]) -> None:
        """Puts placeholders in the place of the results with these numbers, for good."""
        self.batches.append(self._messages[-1].sources[0])
        self._messages = self._messages.copy()  # earlier requests keep their list
        for number, placeholder in placeholders.items():
            self._tally.remove(self.dialogue.messages[number].size)
            self._tally.add(placeholder.size)
            self._messages[self._places[number]] = placeholder

    def request(self, question: Message | None) -> list[Snippet]:
        return self._messages if question is None else [*self._messages, question]

    def recall(self, question: str) -> Iterator[Snippet]:
        return reversed(self._messages)

    def contents(self) -> list[Snippet]:
        return list(self._messages)


def inside(memory: TrimmedHistory, name: str, turns: Sequence[Turn]) -> Inside:
    held = memory.contents()
    blanked = (each for each in held if isinstance(each, Message) and each.edited)
    cleared = fates_of(blanked, DISTILLED)
    return Inside(
        f"{name} has cleared {counted(len(cleared), 'tool result')}, and keeps every turn."
        if cleared
        else f"{name} holds everything: it has had no tool result to clear.",
        f"It has made room {counted(len(memory.batches), 'time')}. In between, the prompt only "
        "grows, so a provider can cache it."
        if cleared
        else "",
        fates_of(held, HELD) | cleared,
        {HELD: "Whole", DISTILLED: "Result cleared"},
        {
            "In the prompt": snippet_rows(held),
            "Cleared": missing_rows([turn for turn in turns if turn.number in cleared], {}),
        },
    )
