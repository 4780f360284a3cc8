"""A conversation to read, a page at a time, and to download."""

import html
import re
from collections.abc import Sequence

from memdash.core import Turn
from memdash.scenario.edit import as_written
from memdash.scenario.model import Query, Scenario
from memdash.scenario.write import to_json
from memdash.ui import widgets

_PAGE = 200
_MOST_CHARACTERS = 4000


def transcript(scenario: Scenario, first: int) -> None:
    """A page of entries from turn `first` on, with facts and questions marked."""
    facts = {label.turn for label in scenario.labels}
    lines, day = [], None
    for entry in scenario.entries[first - 1 : first - 1 + _PAGE]:
        if entry.at and entry.at.date() != day:
            day = entry.at.date()
            lines.append(f'<div class="md-line md-gap">{day}</div>')
        lines.append(_line(entry, entry.number in facts, scenario))
    if (rest := len(scenario.entries) - (first - 1 + _PAGE)) > 0:
        more = f"{rest:,} more: start from turn {first + _PAGE} to read on."
        lines.append(f'<div class="md-line md-gap">{more}</div>')
    widgets.card_grid([f'<div class="md-scroll" tabindex="0">{"".join(lines)}</div>'])


def download(scenarios: Sequence[Scenario], text: str, key: str) -> None:
    stem = re.sub(r"\W+", "_", scenarios[0].name).strip("_") if len(scenarios) == 1 else ""
    widgets.download(
        text,
        lambda: to_json(scenarios).encode("utf-8", "replace"),
        f"{stem or 'scenarios'}.json",
        "application/json",
        key=key,
    )


def _line(entry: Turn | Query, is_fact: bool, scenario: Scenario) -> str:
    text = entry.body if isinstance(entry, Turn) else entry.text
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}… ({len(text):,} characters in all)"
    tags = ["fact"] if is_fact else []
    if isinstance(entry, Query):
        question = as_written(entry, scenario)
        tags = [f"{'suggested ' * entry.suggested}question: {entry.query_type}"]
        if question.answer:
            tags.append(f"answer: {question.answer}")
        if question.evidence:
            tags.append(f"evidence: {', '.join(map(str, question.evidence))}")
    elif entry.role == "tool":
        tags.append("tool result")
    tone = "good" if is_fact else "plain"
    marks = " ".join(f'<span class="md-tag md-{tone}">{html.escape(tag)}</span>' for tag in tags)
    return (
        f'<div class="md-line{" md-evidence" * is_fact}"><small>{entry.number}</small>&ensp;'
        f"<b>{html.escape(entry.speaker)}</b> {html.escape(text)} {marks}</div>"
    )
