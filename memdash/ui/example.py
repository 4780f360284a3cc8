"""The Overview's picture: how each memory builds its prompt, on one real question."""

from collections.abc import Set
from html import escape
from itertools import groupby
from pathlib import Path

import streamlit as st

from memdash.english.counts import counted
from memdash.masking import masked
from memdash.memories.registry import memory_kinds
from memdash.report.overview.example import Example, example, examples
from memdash.report.style import colour, shorten
from memdash.scoring.run import Outcome, Run
from memdash.scoring.summary import TYPE_MEANINGS
from memdash.ui import secrets, state, widgets

STYLE = Path(__file__).with_suffix(".css")
_MOST_TICKS = 70  # in a longer conversation, one tick stands for several turns
_SHOWN = state.Kept("example", int, 0, "page")


@secrets.fragment
def worked_example(run: Run) -> None:
    if not (questions := examples(run)):
        return
    place = _SHOWN.get()
    shown = example(run, questions[place % len(questions)])
    question, another = st.columns([5.6, 1], vertical_alignment="center")
    question.html(masked(_question(shown)))
    another.button("Next example", width="stretch", on_click=_SHOWN.set, args=(place + 1,))
    widgets.card_grid([_card(shown, *each, run) for each in shown.prompts])


def _question(shown: Example) -> str:
    meaning = TYPE_MEANINGS.get(shown.query_type)
    kind = shorten(shown.query_type, 30) + (f": {meaning}" if meaning else "")
    needed = " ".join(
        f'<span class="md-need">{place}</span> {escape(quote)}'
        for place, (_, quote) in enumerate(shown.needed, 1)
    )
    return (
        f'<p class="md-asked"><b>For example: {escape(shown.question)}</b> '
        f'<span class="md-tag" title="{escape(shown.scenario)}">{escape(kind)}</span></p>'
        + (f'<p class="md-needed">The evidence: {needed}</p>' if needed else "")
    )


def _card(shown: Example, outcome: Outcome, sent: Set[int], run: Run) -> str:
    kind = memory_kinds().get(outcome.memory)
    mood, verdict = ("md-good", "✓ found") if outcome.evidence_found else ("md-bad", "✕ missed")
    if outcome.lost:
        verdict = f"✕ lost the {outcome.lost[0]}"
    return (
        f'<div class="md-titled">{widgets.memory_heading(outcome.memory, run.spec)}'
        f'<span class="md-tag {mood}">{verdict}</span></div>'
        f'<p class="md-how">{escape(kind.description) if kind else ""}</p>'
        f'<div class="md-strip" style="--memory: {colour(outcome.memory)}">'
        f"{_ticks(shown, sent)}</div>"
        f'<p class="md-how">Sent {len(sent):,} of {counted(len(shown.turns), "turn")}: '
        f"<b>{counted(outcome.tokens, 'token')}</b></p>"
    )


def _ticks(shown: Example, sent: Set[int]) -> str:
    size = -(-len(shown.turns) // _MOST_TICKS) or 1
    places = {number: place for place, (number, _) in enumerate(shown.needed, 1)}
    # A turn that is needed has a tick of its own, so that its colour speaks for it alone.
    groups = groupby(enumerate(shown.turns), lambda at: (at[0] // size, places.get(at[1])))
    ticks = []
    for (_, place), turns in groups:
        mark = f'<span class="md-need">{place}</span>' if place else ""
        is_sent = any(number in sent for _, number in turns)
        ticks.append(f'<i class="{"md-sent" * is_sent}">{mark}</i>')
    return "".join(ticks)
