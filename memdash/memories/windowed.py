"""window+NAME: the recent turns, and then what another memory recalls from before them."""

from collections.abc import Callable, Iterable, Iterator

from memdash.core import Memory, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, Prompt

# Shares of the budget. The window grows to the first and then slides back to the second, so
# between slides it only gets longer, and a provider can cache it. Recall gets the rest.
_FULLEST = 0.5
_AFTER_A_SLIDE = 0.3


class RecentTurns:
    """The window alone, so that a sweep can put one ranking behind windows of many sizes."""

    def __init__(self, options: MemoryOptions) -> None:
        self._budget, self._count_tokens = options.budget, options.count_tokens
        self._prompt = Prompt(options.count_tokens)
        self._numbers: set[int] = set()

    def observe(self, turn: Turn) -> None:
        line = Line.of(turn)
        if Prompt(self._count_tokens, [line]).tokens > self._budget * _FULLEST:
            return  # it would push every other turn out; recall can still send its passages
        self._prompt.append(line)
        self._numbers.add(turn.number)
        if self._prompt.tokens > self._budget * _FULLEST:
            while len(self._prompt) > 1 and self._prompt.tokens > self._budget * _AFTER_A_SLIDE:
                self._numbers.difference_update(self._prompt.drop_oldest().snippet.sources)

    def snippets(self) -> list[Snippet]:
        return self._prompt.snippets()

    def around(self, ranking: Iterable[Snippet]) -> Iterator[Snippet]:
        """The window, newest first, and then whatever the ranking has that the window lacks."""
        yield from reversed(self.snippets())
        for each in ranking:
            if not (each.sources and self._numbers.issuperset(each.sources)):
                yield Snippet(each.text, each.sources, each.facts, each.span, appended=True)


class WindowedMemory:
    def __init__(self, recaller: Callable[[MemoryOptions], Memory], options: MemoryOptions) -> None:
        self.recent = RecentTurns(options)
        self.recaller = recaller(options)

    def observe(self, turn: Turn) -> None:
        self.recent.observe(turn)
        self.recaller.observe(turn)  # at once: a recent turn may supersede an old one

    def recall(self, question: str) -> Iterator[Snippet]:
        return self.recent.around(self.recaller.recall(question))

    def contents(self) -> Iterator[Snippet]:
        return self.recent.around(self.recaller.contents())
