"""The Overview's picture: how each memory builds its prompt, on one real question."""

from collections.abc import Iterable, Mapping, Sequence, Set
from html import escape
from itertools import groupby
from pathlib import Path

import streamlit as st

from memdash.conversation.model import Query, Scenario
from memdash.core import Turn
from memdash.english.counts import counted
from memdash.masking import masked
from memdash.memories.registry import memory_kinds
from memdash.report.overview.example import drawn_as_sent, examples, needed
from memdash.report.questions import asked, step_text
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
    outcomes = questions[place % len(questions)]
    query, scenario = asked(run, outcomes[0])
    seen = [turn for turn in scenario.turns if turn.number < query.asked_at]
    quotes = needed(query, scenario)
    question, another = st.columns([5.6, 1], vertical_alignment="center")
    question.html(masked(_question(query, scenario, quotes)))
    another.button("Next example", width="stretch", on_click=_SHOWN.set, args=(place + 1,))
    widgets.card_grid([_card(each, query, seen, quotes, run) for each in outcomes])


def _question(query: Query, scenario: Scenario, quotes: Mapping[int, str]) -> str:
    text = f"The agent {step_text(query, scenario)}" if query.hindsight else query.text
    meaning = TYPE_MEANINGS.get(query.query_type)
    kind = shorten(query.query_type, 30) + (f": {meaning}" if meaning else "")
    evidence = " ".join(
        f'<span class="md-need">{place}</span> {escape(quote)}'
        for place, quote in enumerate(quotes.values(), 1)
    )
    return (
        f'<p class="md-asked"><b>For example: {escape(shorten(text, 110))}</b> '
        f'<span class="md-tag" title="{escape(scenario.name)}">{escape(kind)}</span></p>'
        + (f'<p class="md-needed">The evidence: {evidence}</p>' if evidence else "")
    )


def _card(
    outcome: Outcome, query: Query, seen: Sequence[Turn], places: Iterable[int], run: Run
) -> str:
    kind, sent = memory_kinds().get(outcome.memory), drawn_as_sent(outcome, query, seen)
    mood, verdict = ("md-good", "✓ found") if outcome.evidence_found else ("md-bad", "✕ missed")
    if outcome.lost:
        verdict = f"✕ lost the {outcome.lost[0]}"
    return (
        f'<div class="md-titled">{widgets.memory_heading(outcome.memory, run.spec)}'
        f'<span class="md-tag {mood}">{verdict}</span></div>'
        f'<p class="md-how">{escape(kind.description) if kind else ""}</p>'
        f'<div class="md-strip" style="--memory: {colour(outcome.memory)}">'
        f"{_ticks(seen, places, sent)}</div>"
        f'<p class="md-how">Sent {len(sent):,} of {counted(len(seen), "turn")}: '
        f"<b>{counted(outcome.tokens, 'token')}</b></p>"
    )


def _ticks(seen: Sequence[Turn], evidence: Iterable[int], sent: Set[int]) -> str:
    size = -(-len(seen) // _MOST_TICKS) or 1
    places = {number: place for place, number in enumerate(evidence, 1)}
    # A turn that is needed has a tick of its own, so that its colour speaks for it alone.
    groups = groupby(enumerate(seen), lambda at: (at[0] // size, places.get(at[1].number)))
    ticks = []
    for (_, place), turns in groups:
        mark = f'<span class="md-need">{place}</span>' if place else ""
        is_sent = any(turn.number in sent for _, turn in turns)
        ticks.append(f'<i class="{"md-sent" * is_sent}">{mark}</i>')
    return "".join(ticks)
