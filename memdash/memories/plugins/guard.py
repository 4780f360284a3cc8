"""A wall round someone else's memory: whatever goes wrong inside comes out as an ItemError."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from numbers import Integral
from typing import Any

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.memories.options import MemoryOptions

_MOST_SNIPPETS = 1_000_000  # ends an endless generator


class GuardedMemory:
    """A memory that failed to start or to take in a turn fails every question after that.

    It may raise ItemError from `observe` to give up one turn only.
    """

    def __init__(self, load: Callable[[], Callable[..., Any]], options: MemoryOptions) -> None:
        self._broken: str | None = None
        try:
            with _contained("The plug-in could not start"):
                self._memory = start(load(), options)
        except ItemError as error:
            self._broken = str(error)

    def observe(self, turn: Turn) -> None:
        if self._broken:
            raise ItemError(self._broken)
        try:
            self._memory.observe(turn)
        except ItemError:
            raise
        except (Exception, SystemExit) as error:
            self._broken = f"observe() failed at turn {turn.number}: {explain(error)}"
            raise ItemError(self._broken) from error

    def recall(self, question: str) -> Iterator[Snippet]:
        return self._snippets("recall", question)

    def contents(self) -> Iterator[Snippet]:
        return self._snippets("contents")

    def _snippets(self, method: str, *arguments: str) -> Iterator[Snippet]:
        if self._broken:
            raise ItemError(self._broken)
        with _contained(f"{method}() failed"):
            found = getattr(self._memory, method)(*arguments)
            if isinstance(found, str) or not isinstance(found, Iterable):
                raise ItemError(f"it returned {reprlib.repr(found)}, not a list of Snippets.")
            yield from map(_checked, islice(found, _MOST_SNIPPETS))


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


@contextmanager
def _contained(what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ItemError(f"{what}: {explain(error)}") from error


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
