"""One request to a model, with its size. It is what is scored, billed and sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate, islice
from operator import attrgetter
from typing import Any, NamedTuple

from memdash.core import Message, Size, Snippet, TokenCounter
from memdash.tally import measure, tokens_of
from memdash.text import common_length, estimate_tokens

_text = attrgetter("text")


class Layout(NamedTuple):
    """What a set-up would send, after the system prompt."""

    snippets: list[Snippet]
    context: int  # how many of them come before the messages being answered
    stable: int  # how many come before any that were added for this request alone


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """A list of messages, each of which is also a line. See `core.Message`."""

    transcript: Transcript
    length: int
    context_length: int
    stable_length: int
    shared_length: int  # how many lines also led the same agent's last request
    latency_ms: float = 0  # of the memory's recall
    error: str | None = None  # the memory failed, so this is the whole conversation instead

    @classmethod
    def of(
        cls,
        layout: Layout,
        before: Request | None,
        count_tokens: TokenCounter,
        latency_ms: float = 0,
        error: str | None = None,
    ) -> Request:
        """The request that follows `before`. Only what differs from that one is counted."""
        earlier = before.transcript if before else Transcript(count_tokens)
        transcript, shared = earlier.followed_by(layout.snippets)
        return cls(
            transcript=transcript,
            length=len(layout.snippets),
            context_length=layout.context,
            stable_length=layout.stable,
            shared_length=shared,
            latency_ms=latency_ms,
            error=error,
        )

    @property
    def messages(self) -> list[Snippet]:
        return self.transcript.snippets[: self.length]

    @property
    def context(self) -> Sequence[str]:
        """Its lines, up to the messages being answered."""
        return FirstLines(self.transcript.lines, self.context_length)

    @property
    def tokens(self) -> int:
        return self.transcript.tokens(self.length)

    def tokens_in(self, lines: int) -> int:
        """The tokens of its first lines."""
        return self.transcript.tokens(lines)

    def place_of(self, number: int) -> int | None:
        """Where the message that stands for a turn is, edited or not."""
        place = self.transcript.places.get(number)
        return place if place is not None and place < self.length else None

    def lacking(self, numbers: Set[int]) -> Set[int]:
        """Those of these earlier turns that it does not send as they were."""
        return numbers - self.transcript.unedited


class Transcript:
    """The lines of requests that each extend the one before, with their running sizes.

    Writing every such request out would take quadratic time and space.
    """

    def __init__(self, count_tokens: TokenCounter) -> None:
        self._count_tokens = count_tokens
        self.snippets: list[Snippet] = []
        self.lines: list[str] = []
        self.places: dict[int, int] = {}
        self.unedited: set[int] = set()
        self._words, self._characters = [0], [0]
        self._source: list[Snippet] | None = None

    def tokens(self, lines: int) -> int:
        return tokens_of(self._words[lines], self._characters[lines])

    def followed_by(self, snippets: list[Snippet]) -> tuple[Transcript, int]:
        """The transcript of the next request, and how many lines it shares with the last."""
        shared, transcript = len(self.lines), self
        if snippets is not self._source:
            shared = common_length(map(_text, snippets), self.lines)
            transcript = Transcript(self._count_tokens)
            transcript._words = self._words[: shared + 1]
            transcript._characters = self._characters[: shared + 1]
        transcript._extend(snippets, shared)
        return transcript, shared

    def _extend(self, snippets: list[Snippet], measured: int) -> None:
        sizes = [self._size(each) for each in snippets[measured:]]
        if sizes and not measured and self._count_tokens is not estimate_tokens:
            sizes[0] = Size(self._count_tokens(snippets[0].text), 0)  # no newline leads it
        self._words += accumulate((each[0] for each in sizes), initial=self._words.pop())
        self._characters += accumulate((each[1] for each in sizes), initial=self._characters.pop())
        added = snippets[len(self.snippets) :]
        for place, each in enumerate(added, len(self.snippets)):
            if isinstance(each, Message):
                self.places[each.turn.number] = place
                if not each.edited:
                    self.unedited.add(each.turn.number)
        self.snippets += added
        self.lines += map(_text, added)
        self._source = snippets

    def _size(self, snippet: Snippet) -> Size:
        if isinstance(snippet, Message):
            return snippet.size
        return measure(snippet.text, self._count_tokens)


class FirstLines(Sequence[str]):
    """The first lines of a growing list, without a copy. It equals the tuple of them."""

    def __init__(self, lines: list[str], count: int) -> None:
        self._lines, self._count = lines, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return islice(self._lines, self._count)

    def __getitem__(self, index: Any) -> Any:
        at = range(self._count)[index]
        return self._lines[at] if isinstance(at, int) else tuple(map(self._lines.__getitem__, at))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | FirstLines) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))
