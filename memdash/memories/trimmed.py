"""What the policies that clear tool results share: every turn, with some results blanked."""

from collections.abc import Iterator, Mapping

from memdash.core import Message, Snippet, Turn
from memdash.dialogue import Dialogue
from memdash.memories.options import MemoryOptions
from memdash.tally import Tally


class TrimmedHistory:
    """A `Policy` whose subclass says, in `observe`, which results to clear and when."""

    def __init__(self, options: MemoryOptions) -> None:
        self.dialogue = options.dialogue or Dialogue(options.count_tokens)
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
