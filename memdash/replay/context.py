"""From ranked snippets to the lines of a chat's prompt, the same way for every memory."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from memdash.core import Snippet, TokenCounter, Turn, date_line
from memdash.memories.options import MemoryKind
from memdash.tally import measure, tokens_of
from memdash.text import estimate_tokens

# The harness looks this far down a ranking for snippets that still fit.
_SHORTLIST_BUDGETS = 2
_SHORTLIST_MINIMUM = 12
_CHARACTERS_A_TOKEN = 4

_Place = tuple[bool, int, int]  # appended, turn, start of the passage: sorts into prompt order


@dataclass(frozen=True, slots=True)
class Context:
    snippets: tuple[Snippet, ...]  # in prompt order; a date line has no sources

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(snippet.text for snippet in self.snippets)


def context_of(
    ranked: Iterable[Snippet],
    kind: MemoryKind,
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter,
) -> Context:
    """The lines that a chat's request carries from a memory's ranking."""
    return arrange(ranked, turns) if kind.uncut else fit(ranked, turns, budget, count_tokens)


def shortlist(ranked: Iterable[Snippet], budget: int) -> list[Snippet]:
    """Reads as much of a ranking as `fit` would look at. The ranking may be lazy or endless."""
    room = budget * _SHORTLIST_BUDGETS * _CHARACTERS_A_TOKEN
    head = []
    for snippet in ranked:
        head.append(snippet)
        room -= len(snippet.text) + 1
        if room <= 0 and len(head) >= _SHORTLIST_MINIMUM:
            break
    return head


def arrange(snippets: Iterable[Snippet], turns: Mapping[int, Turn]) -> Context:
    """Puts snippets in turn order, with a date line wherever the day changes.

    Passages that stand side by side in one turn become one line, whose span covers them all.
    """
    arranged: list[Snippet] = []
    shown: date | None = None
    run: list[Snippet] = []  # the passages of the last line
    for snippet in sorted(snippets, key=_place):
        turn = turns.get(_position(snippet))
        if run and turn and _gap(run[-1], snippet, turn) is not None:
            run.append(snippet)
            continue
        if len(run) > 1:
            arranged[-1] = _joined(run, turns)
        run = [snippet] if snippet.span else []
        if turn and turn.at and turn.at.date() != shown:
            shown = turn.at.date()
            arranged.append(Snippet(date_line(shown), ()))
        arranged.append(snippet)
    if len(run) > 1:
        arranged[-1] = _joined(run, turns)
    return Context(tuple(arranged))


def fit(
    ranked: Iterable[Snippet],
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter = estimate_tokens,
) -> Context:
    """Cuts a ranking to a budget of tokens, date lines included, and arranges what is kept.

    Snippets are taken best first, and one that does not fit is passed over. If none fits, the
    start of the first is sent.
    """

    def fits(snippets: Sequence[Snippet]) -> bool:
        return count_tokens("\n".join(arrange(snippets, turns).lines)) <= budget

    candidates = shortlist(ranked, budget)
    kept = _fill(candidates, turns, budget, count_tokens)
    # A real tokenizer's counts need not add up line by line.
    while count_tokens is not estimate_tokens and kept and not fits(kept):
        kept.pop()
    if candidates and not kept:
        first = candidates[0]
        size = _longest_prefix(len(first.text), lambda size: fits([_start_of(first, size)]))
        kept = [_start_of(first, size)] if size else []
    return arrange(kept, turns)


def _fill(
    candidates: Iterable[Snippet],
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter,
) -> list[Snippet]:
    """From running totals, since a cost replay makes this cut for every turn."""
    is_estimate = count_tokens is estimate_tokens
    size = partial(measure, count_tokens=count_tokens)
    kept: dict[object, Snippet] = {}
    dated: list[tuple[_Place, date]] = []  # in prompt order
    passages: dict[tuple[int, ...], list[Snippet]] = {}  # those kept, by turn and in order
    date_words, date_characters = size(date_line(date.max))
    words = characters = 0
    most_characters = budget * _CHARACTERS_A_TOKEN + 3 if is_estimate else float("inf")
    for snippet in candidates:
        siblings = passages.get(snippet.sources) if snippet.span else None
        if not siblings and characters + len(snippet.text) > most_characters:
            continue
        if (key := (snippet.text, snippet.sources, snippet.span)) in kept:
            continue
        turn = turns.get(_position(snippet))
        entry = (_place(snippet), turn.at.date()) if turn and turn.at else None
        dates = _added_dates(dated, entry) if entry else 0
        more_words, more_characters = size(snippet.text)
        more_words += words + dates * date_words
        more_characters += characters + dates * date_characters
        if siblings and turn:
            # Joined to a neighbour, a passage trades a newline and a name for the gap between.
            name_words, name_characters = size(f"{turn.speaker}: ")
            for gap in _gaps_to_neighbours(snippet, siblings, turn):
                more_words -= name_words
                more_characters -= name_characters - len(gap) * is_estimate
        if tokens_of(more_words, more_characters) <= budget:
            words, characters = more_words, more_characters
            kept[key] = snippet
            if entry:
                insort(dated, entry)
            if snippet.span:
                insort(passages.setdefault(snippet.sources, []), snippet, key=_place)
    return list(kept.values())


def _gaps_to_neighbours(passage: Snippet, siblings: Sequence[Snippet], turn: Turn) -> list[str]:
    at = bisect_left(siblings, _place(passage), key=_place)
    before = _gap(siblings[at - 1], passage, turn) if at else None
    after = _gap(passage, siblings[at], turn) if at < len(siblings) else None
    return [gap for gap in (before, after) if gap is not None]


def _gap(first: Snippet, second: Snippet, turn: Turn) -> str | None:
    """The white space between two passages of a turn, or None if they cannot be joined."""
    if not (first.span and second.span and first.span[1] <= second.span[0]):
        return None
    if not first.sources == second.sources == (turn.number,) or first.appended != second.appended:
        return None
    body, name = turn.body, f"{turn.speaker}: "
    gap = body[first.span[1] : second.span[0]]
    # A plug-in may give a span with words of its own, which joining would replace.
    joinable = (
        not gap.strip()
        and first.text == name + body[slice(*first.span)]
        and second.text == name + body[slice(*second.span)]
    )
    return gap if joinable else None


def _joined(run: Sequence[Snippet], turns: Mapping[int, Turn]) -> Snippet:
    spans = [passage.span for passage in run if passage.span]
    turn, start, end = turns[run[0].sources[0]], spans[0][0], spans[-1][1]
    return replace(
        run[0],
        text=f"{turn.speaker}: {turn.body[start:end]}",
        facts=tuple(dict.fromkeys(fact for passage in run for fact in passage.facts)),
        span=(start, end),
    )


def _start_of(snippet: Snippet, size: int) -> Snippet:
    """Its first characters. They claim no facts, and no more of the turn than they hold."""
    span, lost = snippet.span, len(snippet.text) - size
    span = span and (span[0], max(span[0], span[1] - lost))
    return replace(snippet, text=snippet.text[:size], facts=(), span=span)


def _added_dates(dated: Sequence[tuple[_Place, date]], entry: tuple[_Place, date]) -> int:
    """How many more date lines a prompt has once `entry` is in it."""
    at, day = bisect_left(dated, entry), entry[1]
    before = dated[at - 1][1] if at else None
    after = dated[at][1] if at < len(dated) else None
    return (day != before) + ((after != day) - (after != before) if after else 0)


def _position(snippet: Snippet) -> int:
    sources = snippet.sources
    return sources[0] if len(sources) == 1 else max(sources, default=0)


def _place(snippet: Snippet) -> _Place:
    return snippet.appended, _position(snippet), snippet.span[0] if snippet.span else 0


def _longest_prefix(most: int, fits: Callable[[int], bool]) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda size: not fits(size))
