"""What a memory holds at one turn, as plain records that a page can draw."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memdash.core import Memory, Snippet, Turn
from memdash.english.counts import counted
from memdash.text import words

Row = dict[str, Any]

# A turn's fates. Each memory has its own words for them.
HELD, DISTILLED, REVISED, GONE = "held", "distilled", "revised", "gone"


@dataclass(frozen=True)
class Card:
    """A file that a memory keeps."""

    title: str
    lines: tuple[tuple[str, int | None], ...]  # each with the turn that crossed it out, if any


@dataclass(frozen=True)
class Inside:
    finding: str
    detail: str
    fates: dict[int, str]  # by turn number; a turn that is absent is GONE
    fate_names: dict[str, str]
    tables: dict[str, list[Row]] = field(default_factory=dict)
    files: tuple[Card, ...] | None = None


def by_contents(memory: Memory, name: str, turns: Sequence[Turn]) -> Inside:
    """The view of any memory that has none of its own."""
    held = list(memory.contents())
    fates = kept_or_cut(held, turns)
    whole = sum(fate == HELD for fate in fates.values())
    return Inside(
        f"{name} holds {whole:,} of {counted(len(turns), 'turn')} word for word.",
        f"That is {counted(len(held), 'line')} in store. The Queries page shows which it sends.",
        fates,
        {HELD: "Word for word", DISTILLED: "In part, or in other words", GONE: "Not held"},
        {"Contents": snippet_rows(held), "Not held": missing_rows(turns, fates)},
    )


def kept_or_cut(held: Iterable[Snippet], turns: Sequence[Turn]) -> dict[int, str]:
    """HELD for each turn whose every word is there, at most split up, and DISTILLED otherwise."""
    texts: dict[int, list[str]] = {}
    for snippet in held:
        for number in snippet.sources:
            texts.setdefault(number, []).append(snippet.text)
    return {
        turn.number: HELD if _has_every_word(texts[turn.number], turn) else DISTILLED
        for turn in turns
        if turn.number in texts
    }


def fates_of(snippets: Iterable[Snippet], fate: str) -> dict[int, str]:
    return {number: fate for snippet in snippets for number in snippet.sources}


def snippet_rows(snippets: Iterable[Snippet]) -> list[Row]:
    return [{"Turns": turn_list(each.sources), "Line": each.text} for each in snippets]


def missing_rows(turns: Sequence[Turn], fates: Mapping[int, str]) -> list[Row]:
    return [{"Turn": turn.number, "Line": turn.line} for turn in turns if turn.number not in fates]


def turn_list(sources: Sequence[int]) -> str:
    return ", ".join(map(str, sources))


def _has_every_word(texts: Sequence[str], turn: Turn) -> bool:
    return set(words(turn.text or turn.body)) <= set(words(" ".join(texts)))
