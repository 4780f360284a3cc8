"""What each memory would send for one question, side by side."""

import html
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import streamlit as st

from memdash.conversation.model import Query, Scenario
from memdash.conversation.needs import places
from memdash.english.counts import counted
from memdash.masking import masked
from memdash.questions.hindsight import TOOL_ARGUMENT
from memdash.replay.spec import Spec
from memdash.report.tables import (
    EVIDENCE_ONLY,
    NOT_SCORED,
    answer_text,
    result_text,
    share_text,
    values_text,
)
from memdash.scoring.run import Outcome
from memdash.scoring.summary import parts_lost
from memdash.ui.widgets import card_grid, memory_heading

# A longer context folds away all but its marked lines and its end, to keep the evidence in view.
_MOST_UNFOLDED = 8
_LAST_LINES = 3
_LAST_LINES_UNMARKED = 40
_MOST_IN_A_FOLD = 400
_MOST_CHARACTERS = 2000
_AROUND_A_VALUE = 35  # characters; a long line is cut down to the values in it
_MOST_AROUND_VALUES = 160
_MOST_MARKS = 30


def side_by_side(outcomes: Sequence[Outcome], spec: Spec, *, whole: bool = False) -> None:
    """A card for each outcome: its verdict, its answer, and its context with evidence marked."""
    st.html(Path(__file__).with_suffix(".css"))
    card_grid([_card(outcome, spec, whole) for outcome in outcomes])


def hindsight_test(test: Query, scenario: Scenario, *, whole: bool = False) -> None:
    """Cards for the message being answered, the agent's turn, and where its values had stood."""
    turns = scenario.turn_by_number
    reply = turns[test.number]
    in_call = test.query_type == TOOL_ARGUMENT
    used = "\n".join(map(str, reply.calls)) if in_call else reply.text
    message = "\n".join(turns[number].line for number in test.messages)
    stood = (
        f"<mark>{html.escape(values_text([value]))}</mark> in turn {number:,}"
        for value, number in zip(test.needs, test.stood_in, strict=True)
    )
    cards = {
        f"The agent was answering turn {test.asked_at:,}": _marked(message, (), whole),
        f"It then {'called' if in_call else 'replied'}, in turn {reply.number:,}": _marked(
            used, test.needs, whole
        ),
        f"Its values stood up to {test.distance:,} tokens back": "\n".join(stood),
    }
    card_grid(
        [
            f'<b>{title}</b><div class="md-scroll md-short" tabindex="0">'
            f'<div class="md-line">{body}</div></div>'
            for title, body in cards.items()
        ]
    )


def is_abridged(outcome: Outcome) -> bool:
    """Whether `side_by_side` may leave some of this context out unless asked for the whole."""
    lines = outcome.context
    most = _MOST_AROUND_VALUES if outcome.needs else _MOST_CHARACTERS
    return len(lines) > _MOST_IN_A_FOLD or any(len(line) > most for line in lines)


def _card(outcome: Outcome, spec: Spec, whole: bool) -> str:
    parts = [memory_heading(outcome.memory, spec), f"<p>{' '.join(_tags(outcome))}</p>"]
    if outcome.error:
        parts.append(f"<p>{html.escape(outcome.error)}</p>")
    elif outcome.answer is not None:
        parts.append(f"<p>Answer: <b>{html.escape(answer_text(outcome.answer))}</b></p>")
    elif outcome.correct is not None:
        parts.append("<p>Answer: <i>none given</i></p>")
    if missing := values_text(masked(outcome.missing), most=4):
        parts.append(f"<p>Missing: <b>{html.escape(missing)}</b></p>")
    lines = "".join(_lines(outcome, whole)) or _gap("Nothing was sent.")
    return f'{"".join(parts)}<div class="md-scroll" tabindex="0">{lines}</div>'


def _tags(outcome: Outcome) -> Iterator[str]:
    if (verdict := result_text(outcome)) != NOT_SCORED:
        yield _tag(verdict, "bad" if outcome.cause or outcome.correct is False else "good")
    if outcome.evidence_found and verdict != EVIDENCE_ONLY:
        yield _tag(EVIDENCE_ONLY, "good")
    yield from (_tag(f"Lost the {part}", "bad") for part in parts_lost(outcome))
    if outcome.lucky:
        yield _tag("Lucky guess")
    if outcome.evidence_share and not (outcome.evidence_found or outcome.lost):
        yield _tag(f"{html.escape(share_text(outcome.evidence_share))} arrived")
    if (sent := outcome.context_tokens) is None:
        yield _tag(f"{outcome.tokens:,} tokens with the question")
    else:
        yield _tag(f"{sent:,} tokens + {max(outcome.tokens - sent, 0):,} for the question")


def _lines(outcome: Outcome, whole: bool) -> Iterator[str]:
    marks = dict.fromkeys(outcome.stale_lines, "stale")
    marks |= dict.fromkeys(outcome.evidence_lines, "evidence")
    size = len(outcome.context)
    folds = marks and (size > _MOST_UNFOLDED or outcome.needs)
    last = (0 if outcome.needs else _LAST_LINES) if folds else _LAST_LINES_UNMARKED

    def line(index: int) -> str:
        text, mark = outcome.context[index], marks.get(index)
        text = _marked(text, outcome.needs, whole)
        tag = f" {_tag(mark, 'good' if mark == 'evidence' else 'bad')}" if mark else ""
        return f'<div class="md-line md-{mark or "plain"}">{text}{tag}</div>'

    for in_view, group in groupby(range(size), lambda at: at in marks or at >= size - last):
        run = list(group)
        if in_view or (len(run) == 1 and not outcome.needs):
            yield from map(line, run)
            continue
        kept = run if whole else run[-_MOST_IN_A_FOLD:]
        cut = _gap(f"The last {len(kept):,} of them:") if len(kept) < len(run) else ""
        yield (
            f'<details><summary class="md-line md-gap">{counted(len(run), "more line")}</summary>'
            f"{cut}{''.join(map(line, kept))}</details>"
        )


def _marked(text: str, values: Sequence[str], whole: bool) -> str:
    """HTML for a text with the values marked. A long one is cut, so that they stay in view."""
    text, values = masked(text), masked(tuple(values))  # while the secrets are whole
    spans = sorted(span for value in values for span in islice(places(text, value), _MOST_MARKS))
    if not spans:
        cut = len(text) > _MOST_CHARACTERS and not whole
        return html.escape(f"{text[:_MOST_CHARACTERS]}…" if cut else text)
    cuts = not whole and len(text) > _MOST_AROUND_VALUES

    def plain(part: str, head: int = _AROUND_A_VALUE, tail: int = _AROUND_A_VALUE) -> str:
        is_cut = cuts and len(part) > head + tail
        return html.escape(f"{part[:head]} … {part[len(part) - tail :]}" if is_cut else part)

    pieces, at = [], 0
    for start, end in spans:
        if start >= at:
            pieces += [plain(text[at:start]), f"<mark>{html.escape(text[start:end])}</mark>"]
            at = end
    return "".join((*pieces, plain(text[at:], tail=0)))


def _tag(text: str, tone: str = "plain") -> str:
    return f'<span class="md-tag md-{tone}">{text}</span>'


def _gap(text: str) -> str:
    return f'<div class="md-line md-gap">{text}</div>'
