"""What each memory would send for one question, side by side."""

import html
from collections.abc import Iterator, Sequence

from memdash.bench.run import Outcome, Spec
from memdash.report.tables import CAUSE_LABELS, answer_text
from memdash.ui.widgets import card_grid, memory_heading

# Past this many lines, a context shows its marked lines and its end, and counts the rest.
_MOST_LINES = 40
_LAST_LINES = 8
_MOST_CHARACTERS = 2000


def side_by_side(outcomes: Sequence[Outcome], spec: Spec, *, whole: bool = False) -> None:
    """A card for each outcome: its verdict, its answer, and its context with evidence marked."""
    card_grid([_card(outcome, spec, whole) for outcome in outcomes])


def is_abridged(outcome: Outcome) -> bool:
    """Whether `side_by_side` leaves any of this context out unless asked for the whole."""
    lines = outcome.context
    return len(lines) > _MOST_LINES or any(len(line) > _MOST_CHARACTERS for line in lines)


def _card(outcome: Outcome, spec: Spec, whole: bool) -> str:
    parts = [memory_heading(outcome.memory, spec), f"<p>{' '.join(_tags(outcome))}</p>"]
    if outcome.error:
        parts.append(f"<p>{html.escape(outcome.error)}</p>")
    elif outcome.answer is not None:
        parts.append(f"<p>Answer: <b>{html.escape(answer_text(outcome.answer))}</b></p>")
    elif outcome.correct is not None:
        parts.append("<p>Answer: <i>none given</i></p>")
    lines = "".join(_lines(outcome, whole)) or _gap("Nothing was sent.")
    return f'{"".join(parts)}<div class="md-scroll" tabindex="0">{lines}</div>'


def _tags(outcome: Outcome) -> Iterator[str]:
    if outcome.correct:
        yield _tag("Rightly abstained" if outcome.unanswerable else "Right", "good")
    elif outcome.cause:
        yield _tag(CAUSE_LABELS[outcome.cause], "bad")
    elif outcome.correct is False:
        yield _tag("Wrong", "bad")
    if outcome.evidence_found:
        yield _tag("Evidence found", "good")
    if outcome.lucky:
        yield _tag("Lucky guess")
    yield _tag(f"{outcome.tokens:,} tokens")


def _lines(outcome: Outcome, whole: bool) -> Iterator[str]:
    marks = dict.fromkeys(outcome.stale_lines, "stale")
    marks |= dict.fromkeys(outcome.evidence_lines, "evidence")
    size = len(outcome.context)
    shown: Sequence[int] = range(size)
    if size > _MOST_LINES and not whole:
        shown = sorted({*marks, *range(size - _LAST_LINES, size)})
    expected = 0
    for index in shown:
        if skipped := index - expected:
            yield _gap(f"{skipped:,} more {'line' if skipped == 1 else 'lines'}")
        expected = index + 1
        line = outcome.context[index]
        if len(line) > _MOST_CHARACTERS and not whole:
            line = f"{line[:_MOST_CHARACTERS]}…"
        if mark := marks.get(index):
            tag = _tag(mark, "good" if mark == "evidence" else "bad")
            yield f'<div class="md-line md-{mark}">{html.escape(line)} {tag}</div>'
        else:
            yield f'<div class="md-line">{html.escape(line)}</div>'


def _tag(text: str, tone: str = "plain") -> str:
    return f'<span class="md-tag md-{tone}">{text}</span>'


def _gap(text: str) -> str:
    return f'<div class="md-line md-gap">{text}</div>'
