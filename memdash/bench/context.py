"""From ranked snippets to the lines of a prompt, the same way for every memory."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from memdash.core import Snippet, TokenCounter, Turn
from memdash.text import estimate_tokens

# The harness looks this far down a ranking for snippets that still fit.
_SHORTLIST_BUDGETS = 3
_SHORTLIST_MINIMUM = 12
_CHARACTERS_A_TOKEN = 4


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
    for snippet in sorted(snippets, key=_position):
        turn = turns.get(_position(snippet))
        if turn and turn.at and turn.at.date() != shown:
            shown = turn.at.date()
            arranged.append(Snippet(f"[{shown.isoformat()}]", ()))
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
    taken = _longest_prefix(len(candidates), lambda size: fits(candidates[:size]))
    kept = candidates[:taken]
    used = count_tokens("\n".join(arrange(kept, turns).lines))
    for snippet in candidates[taken + 1 :]:
        # Half a snippet's own count is a safe lower bound on what it adds, and far cheaper.
        if used + count_tokens(snippet.text) // 2 <= budget and fits([*kept, snippet]):
            kept.append(snippet)
            used = count_tokens("\n".join(arrange(kept, turns).lines))
    if candidates and not kept:
        text, sources = candidates[0].text, candidates[0].sources
        size = _longest_prefix(len(text), lambda size: fits([Snippet(text[:size], sources)]))
        kept = [Snippet(text[:size], sources)] if size else []
    return arrange(kept, turns)


def prompt_tokens(
    lines: Sequence[str], question_line: str, count_tokens: TokenCounter = estimate_tokens
) -> int:
    return count_tokens("\n".join((*lines, question_line)))


def _position(snippet: Snippet) -> int:
    return max(snippet.sources, default=0)


def _longest_prefix(most: int, fits: Callable[[int], bool]) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda size: not fits(size))
