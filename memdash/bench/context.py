"""From ranked snippets to the lines of a prompt, the same way for every memory."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from memdash.core import Snippet, TokenCounter, Turn, date_line
from memdash.text import estimate_from, estimate_tokens

# The harness looks this far down a ranking for snippets that still fit.
_SHORTLIST_BUDGETS = 3
_SHORTLIST_MINIMUM = 12
_CHARACTERS_A_TOKEN = 4

_Place = tuple[bool, int]  # sorts into prompt order


@dataclass(frozen=True, slots=True)
class Context:
    snippets: tuple[Snippet, ...]  # in prompt order; a date line has no sources

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(snippet.text for snippet in self.snippets)


def shortlist(ranked: Iterable[Snippet], budget: int) -> list[Snippet]:
    """The head of a ranking, which may be lazy or endless."""
    room = budget * _SHORTLIST_BUDGETS * _CHARACTERS_A_TOKEN
    head = []
    for snippet in ranked:
        head.append(snippet)
        room -= len(snippet.text) + 1
        if room <= 0 and len(head) >= _SHORTLIST_MINIMUM:
            break
    return head


def arrange(snippets: Iterable[Snippet], turns: Mapping[int, Turn]) -> Context:
    """Turn order, with a date line wherever the day changes."""
    arranged = []
    shown: date | None = None
    for snippet in sorted(snippets, key=_place):
        turn = turns.get(_position(snippet))
        if turn and turn.at and turn.at.date() != shown:
            shown = turn.at.date()
            arranged.append(Snippet(date_line(shown), ()))
        arranged.append(snippet)
    return Context(tuple(arranged))


def fit(
    ranked: Iterable[Snippet],
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter = estimate_tokens,
) -> Context:
    """The best snippets that fit the budget, date lines included.

    One that does not fit is passed over. If none fits, the first is cut short.
    """

    def fits(snippets: Sequence[Snippet]) -> bool:
        return count_tokens("\n".join(arrange(snippets, turns).lines)) <= budget

    candidates = list(dict.fromkeys(shortlist(ranked, budget)))
    kept = _fill(candidates, turns, budget, count_tokens)
    # A real tokenizer's counts need not add up line by line.
    while count_tokens is not estimate_tokens and kept and not fits(kept):
        kept.pop()
    if candidates and not kept:
        text, sources = candidates[0].text, candidates[0].sources
        size = _longest_prefix(len(text), lambda size: fits([Snippet(text[:size], sources)]))
        kept = [Snippet(text[:size], sources)] if size else []
    return arrange(kept, turns)


def prompt_tokens(
    lines: Sequence[str], question_line: str, count_tokens: TokenCounter = estimate_tokens
) -> int:
    return count_tokens("\n".join((*lines, question_line)))


def _fill(
    candidates: Iterable[Snippet],
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter,
) -> list[Snippet]:
    """From running totals, since a cost replay makes this cut for every turn."""

    def size(line: str) -> tuple[int, int]:
        if count_tokens is estimate_tokens:
            return len(line.split()), len(line) + 1
        return count_tokens(line + "\n"), 0

    kept = []
    dated: list[tuple[_Place, date]] = []  # in prompt order
    date_words, date_characters = size(date_line(date.max))
    words, characters = 0, -1  # the last line has no newline
    for snippet in candidates:
        if (
            count_tokens is estimate_tokens
            and estimate_from(0, characters + len(snippet.text)) > budget
        ):
            continue
        turn = turns.get(_position(snippet))
        entry = (_place(snippet), turn.at.date()) if turn and turn.at else None
        dates = _added_dates(dated, entry) if entry else 0
        more_words, more_characters = size(snippet.text)
        more_words += words + dates * date_words
        more_characters += characters + dates * date_characters
        if estimate_from(more_words, more_characters) <= budget:
            words, characters = more_words, more_characters
            kept.append(snippet)
            if entry:
                insort(dated, entry)
    return kept


def _added_dates(dated: Sequence[tuple[_Place, date]], entry: tuple[_Place, date]) -> int:
    """How many more date lines a prompt has once `entry` is in it."""
    at, day = bisect_left(dated, entry), entry[1]
    before = dated[at - 1][1] if at else None
    after = dated[at][1] if at < len(dated) else None
    return (day != before) + ((after != day) - (after != before) if after else 0)


def _position(snippet: Snippet) -> int:
    return max(snippet.sources, default=0)


def _place(snippet: Snippet) -> _Place:
    return snippet.appended, _position(snippet)


def _longest_prefix(most: int, fits: Callable[[int], bool]) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda size: not fits(size))
