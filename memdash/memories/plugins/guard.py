"""A wall round someone else's memory: whatever goes wrong inside comes out as an ItemError."""

import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from numbers import Integral
from time import monotonic
from typing import Any

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.plugins.deadline import VARIABLE, Deadline, TimeUp

_MOST_SNIPPETS = 1_000_000  # ends an endless generator
_hangs: dict[object, tuple[float, str]] = {}  # when each plug-in last hung, and in which call


class Wall:
    """Runs one plug-in's code under a time limit. After a hang, its next calls fail at once."""

    def __init__(self, load: object) -> None:
        self._load, self._deadline = load, Deadline()
        hung_at, problem = _hangs.get(load, (-math.inf, None))
        # Or each of a run's conversations would wait for it all over again.
        self.broken = problem if monotonic() - hung_at < self._deadline.seconds else None

    def call(self, what: str, work: Callable[[], Any]) -> Any:
        def contained() -> Any:
            try:
                return work(), None
            except (Exception, SystemExit) as error:
                return None, error

        if self.broken:
            raise ItemError(self.broken)
        try:
            result, error = self._deadline.call(contained)
        except TimeUp:
            self.broken = (
                f"{what}: it did not return within {self._deadline.seconds:g} s. "
                f"If it is only slow, raise {VARIABLE}."
            )
            _hangs[self._load] = monotonic(), self.broken
            raise ItemError(self.broken) from None
        if error:
            raise ItemError(f"{what}: {explain(error)}") from error
        return result


class GuardedMemory:
    """A memory that failed to start or to take in a turn fails every question after that.

    It may raise ItemError from `observe` to give up one turn only.
    """

    def __init__(self, load: Callable[[], Callable[..., Any]], options: MemoryOptions) -> None:
        self._wall = Wall(load)
        try:
            self._memory = self._wall.call(
                "The plug-in could not start", lambda: start(load(), options)
            )
        except ItemError as error:
            self._wall.broken = str(error)

    def observe(self, turn: Turn) -> None:
        what = f"observe() failed at turn {turn.number}"
        try:
            self._wall.call(what, lambda: self._memory.observe(turn))
        except ItemError as error:
            if isinstance(error.__cause__, ItemError):
                raise error.__cause__ from None
            self._wall.broken = str(error)
            raise

    def recall(self, question: str) -> Iterator[Snippet]:
        return self._snippets("recall", question)

    def contents(self) -> Iterator[Snippet]:
        return self._snippets("contents")

    def _snippets(self, method: str, *arguments: str) -> Iterator[Snippet]:
        def ranking() -> Iterator[Snippet]:
            found = getattr(self._memory, method)(*arguments)
            if isinstance(found, str) or not isinstance(found, Iterable):
                raise ItemError(f"it returned {reprlib.repr(found)}, not a list of Snippets.")
            yield from map(_checked, islice(found, _MOST_SNIPPETS))

        take_one = partial(next, ranking(), None)
        while snippet := self._wall.call(f"{method}() failed", take_one):
            yield snippet


def start(factory: Callable[..., Any], options: MemoryOptions) -> Any:
    """Calls a factory, with the options if it asks for them."""
    memory = factory(options) if _wants_options(factory) else factory()
    for method in ("observe", "recall", "contents"):
        if not callable(getattr(memory, method, None)):
            raise MemdashError(
                f"the factory made a {type(memory).__name__}, which has no {method}() method."
            )
    return memory


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, MemdashError) else f"{type(error).__name__}: {error}"


def _wants_options(factory: Callable[..., Any]) -> bool:
    """A first parameter with a default, such as `top_k=5`, is the factory's own business."""
    try:
        first = next(iter(inspect.signature(factory).parameters.values()))
    except (StopIteration, ValueError):
        return False
    positional = first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
    return positional and (first.default is first.empty or first.name == "options")


def _checked(item: object) -> Snippet:
    if not (isinstance(item, Snippet) and isinstance(item.text, str)):
        raise ItemError(f"it gave {reprlib.repr(item)}, not a Snippet(text, sources).")
    sources: object = item.sources
    if not isinstance(sources, tuple | list) or not all(isinstance(n, Integral) for n in sources):
        raise ItemError(f"a snippet's sources are {reprlib.repr(sources)}, not turn numbers.")
    facts = tuple(fact for fact in item.facts if isinstance(fact, Fact))
    return Snippet(str(item.text), tuple(map(int, sources)), facts)
