"""What each memory would send for one question, side by side."""

import html
from collections.abc import Iterator, Sequence
from itertools import groupby

from memdash.bench.run import Outcome, Spec
from memdash.report.tables import EVIDENCE_ONLY, NOT_SCORED, answer_text, result_text
from memdash.ui.widgets import card_grid, memory_heading

# A longer context folds away all but its marked lines and its end, to keep the evidence in view.
_MOST_UNFOLDED = 8
_LAST_LINES = 3
_LAST_LINES_UNMARKED = 40
_MOST_IN_A_FOLD = 400
_MOST_CHARACTERS = 2000


def side_by_side(outcomes: Sequence[Outcome], spec: Spec, *, whole: bool = False) -> None:
    """A card for each outcome: its verdict, its answer, and its context with evidence marked."""
    card_grid([_card(outcome, spec, whole) for outcome in outcomes])


def is_abridged(outcome: Outcome) -> bool:
    """Whether `side_by_side` may leave some of this context out unless asked for the whole."""
    lines = outcome.context
    return len(lines) > _MOST_IN_A_FOLD or any(len(line) > _MOST_CHARACTERS for line in lines)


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
    if (verdict := result_text(outcome)) != NOT_SCORED:
        yield _tag(verdict, "bad" if outcome.cause or outcome.correct is False else "good")
    if outcome.evidence_found and verdict != EVIDENCE_ONLY:
        yield _tag(EVIDENCE_ONLY, "good")
    if outcome.lucky:
        yield _tag("Lucky guess")
    yield _tag(f"{outcome.tokens:,} tokens")


def _lines(outcome: Outcome, whole: bool) -> Iterator[str]:
    marks = dict.fromkeys(outcome.stale_lines, "stale")
    marks |= dict.fromkeys(outcome.evidence_lines, "evidence")
    size = len(outcome.context)
    last = _LAST_LINES if marks and size > _MOST_UNFOLDED else _LAST_LINES_UNMARKED

    def line(index: int) -> str:
        text, mark = outcome.context[index], marks.get(index)
        if len(text) > _MOST_CHARACTERS and not whole:
            text = f"{text[:_MOST_CHARACTERS]}…"
        tag = f" {_tag(mark, 'good' if mark == 'evidence' else 'bad')}" if mark else ""
        return f'<div class="md-line md-{mark or "plain"}">{html.escape(text)}{tag}</div>'

    for in_view, group in groupby(range(size), lambda at: at in marks or at >= size - last):
        run = list(group)
        if in_view or len(run) == 1:
            yield from map(line, run)
            continue
        kept = run if whole else run[-_MOST_IN_A_FOLD:]
        cut = _gap(f"The last {len(kept):,} of them:") if len(kept) < len(run) else ""
        yield (
            f'<details><summary class="md-line md-gap">{len(run):,} more lines</summary>'
            f"{cut}{''.join(map(line, kept))}</details>"
        )


def _tag(text: str, tone: str = "plain") -> str:
    return f'<span class="md-tag md-{tone}">{text}</span>'


def _gap(text: str) -> str:
    return f'<div class="md-line md-gap">{text}</div>'
