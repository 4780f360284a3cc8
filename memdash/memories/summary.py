"""A summary by rules: the weightiest lines, in their speakers' own words, without repetition."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.salience import WORTH_KEEPING, cue, is_negative, plain, point, points
from memdash.memories.sizing import Line, Prompt
from memdash.text import terms

_FIRST_PERSON = cue("i, my, me, mine")
_MOST_SOURCES = 8
_PARAPHRASE = 0.9  # cosine


@dataclass(frozen=True, slots=True)
class Entry:
    line: Line
    terms: frozenset[str]
    weight: float
    sense: tuple[object, ...]  # lines that differ in this never repeat each other

    @property
    def turn(self) -> int:
        return max(self.line.snippet.sources)


def entry_of(turn: Turn, room: int, options: MemoryOptions) -> Entry:
    """The whole turn, or only its best sentences when it would crowd out the rest."""
    said = points(turn)
    line, share = Line.of(turn), room // 3
    if len(said) > 1 and options.count_tokens(turn.line) > share:
        best: set[int] = set()
        for index in sorted(range(len(said)), key=lambda index: -said[index].weight):
            share -= options.count_tokens(said[index].text)
            if best and (share < 0 or said[index].weight < WORTH_KEEPING):
                break
            best.add(index)
        said = [said[index] for index in sorted(best)]
        text = " ".join(part.text for part in said)
        line = replace(line, snippet=Snippet(f"{turn.speaker}: {text}", (turn.number,)))
    words = plain(" ".join(part.text for part in said))
    return Entry(
        line,
        frozenset().union(*(part.terms for part in said)),
        max((part.weight for part in said), default=0),
        (
            is_negative(words),
            bool(_FIRST_PERSON.search(words)) and turn.speaker,
            frozenset(name for part in said for name in part.names),
        ),
    )


def attribute(written: Iterable[str], given: Sequence[Line]) -> list[Entry]:
    """A model's summary lines, each citing the given lines that it most resembles."""
    given_terms = [frozenset(terms(line.snippet.text)) for line in given]
    entries = []
    for text in (" ".join(text.split()) for text in written if text.strip()):
        said = point(text)
        shared = [len(said.terms & found) for found in given_terms]
        enough = max(max(shared) * 0.6, 1)
        cited = [line for line, count in zip(given, shared, strict=True) if count >= enough]
        cited = cited or [given[-1]]
        sources = _newest(source for line in cited for source in line.snippet.sources)
        line = Line(Snippet(text, sources), cited[-1].day)
        entries.append(Entry(line, said.terms, 1 + said.weight, (text,)))
    return entries


def condense(entries: Sequence[Entry], room: int, options: MemoryOptions) -> list[Entry]:
    """The entries that say most for their length and fit in `room` tokens, in turn order."""
    worthy = [entry for entry in entries if entry.weight >= WORTH_KEEPING]
    kept = _choose(_without_repeats(worthy, options), room, options)

    def is_too_long(count: int) -> bool:  # date lines, which `_choose` cannot foresee, count too
        return Prompt(options.count_tokens, _lines(kept[:count])).tokens > room

    if is_too_long(len(kept)):
        del kept[bisect_left(range(1, len(kept)), True, key=is_too_long) :]
    return sorted(kept, key=lambda entry: entry.turn)


def _lines(entries: Iterable[Entry]) -> list[Line]:
    return [entry.line for entry in sorted(entries, key=lambda entry: entry.turn)]


def _newest(sources: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(sources))[-_MOST_SOURCES:])


def _without_repeats(entries: Sequence[Entry], options: MemoryOptions) -> list[Entry]:
    """The last telling stands for the earlier ones, so that a value that comes back is latest."""
    vectors = None
    if options.embedder and entries:
        vectors = options.embedder.embed([entry.line.snippet.text for entry in entries])
    kept: dict[int, Entry] = {}
    by_sense: dict[tuple[object, ...], list[int]] = {}
    for index, entry in enumerate(entries):
        alike = by_sense.setdefault(entry.sense, [])
        for other in alike:
            paraphrase = vectors is not None and vectors[index] @ vectors[other] >= _PARAPHRASE
            if paraphrase or entries[other].terms == entry.terms:
                alike.remove(other)
                sources = _newest(kept.pop(other).line.snippet.sources + entry.line.snippet.sources)
                snippet = replace(entry.line.snippet, sources=sources)
                entry = replace(entry, line=replace(entry.line, snippet=snippet))
                break
        alike.append(index)
        kept[index] = entry
    return list(kept.values())


def _choose(entries: Sequence[Entry], room: int, options: MemoryOptions) -> list[Entry]:
    """Those that fit, the weightiest for their length first and the later one on a tie."""
    sized = [(entry, options.count_tokens(entry.line.snippet.text + "\n")) for entry in entries]
    sized.sort(key=lambda pair: pair[0].weight / max(pair[1], 12) ** 0.5)
    chosen = []
    for entry, size in reversed(sized):
        if size <= room:
            chosen.append(entry)
            room -= size
    return chosen
