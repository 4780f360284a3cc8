"""A conversation to read, a page at a time, and to download."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace

from memdash.conversation.edit import as_written
from memdash.conversation.model import Query, Scenario
from memdash.conversation.write import to_json
from memdash.core import Call, Turn
from memdash.masking import masked, watch
from memdash.ui import widgets
from memdash.ui.fresh_download import fresh_download

_PAGE = 200  # entries
_PAGE_CHARACTERS = 1_000_000  # past these a page ends early, and one turn is cut
_IN_VIEW = 1200  # characters of a text or a call; a click shows the rest


def transcript(
    scenario: Scenario, first: int, most: int = _PAGE, *, is_preview: bool = False
) -> None:
    """Up to `most` entries from turn `first` on, with facts, questions and calls marked."""
    watch([scenario])  # a preview is not among the selected ones
    facts = {label.turn for label in scenario.labels}
    lines, day, characters, last = [], None, 0, first
    for entry in scenario.entries[first - 1 : first - 1 + most]:
        if entry.at and entry.at.date() != day:
            day = entry.at.date()
            lines.append(f'<div class="md-line md-gap">{day}</div>')
        lines.append(_line(entry, entry.number in facts, scenario))
        characters, last = characters + len(lines[-1]), entry.number
        if characters > _PAGE_CHARACTERS:
            break
    if rest := len(scenario.entries) - last:
        how = "" if is_preview else f": start from turn {last + 1} to read on"
        lines.append(f'<div class="md-line md-gap">{rest:,} more{how}.</div>')
    widgets.card_grid([f'<div class="md-scroll" tabindex="0">{"".join(lines)}</div>'])


def download(scenarios: Sequence[Scenario], text: str, key: str) -> None:
    stem = re.sub(r"\W+", "_", scenarios[0].name).strip("_") if len(scenarios) == 1 else ""
    fresh_download(text, lambda: to_json(scenarios), f"{stem or 'scenarios'}.json", key=key)


def _line(entry: Turn | Query, is_fact: bool, scenario: Scenario) -> str:
    text = replace(entry, calls=()).body if isinstance(entry, Turn) else entry.text
    calls = map(_call, entry.calls if isinstance(entry, Turn) else ())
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
        f"<b>{html.escape(entry.speaker)}</b> {_folded(text, marks)}{''.join(calls)}</div>"
    )


def _call(call: Call) -> str:
    name = f'<span class="md-tag">call: {html.escape(call.name)}</span>'
    return f'<div style="margin-left: 1.5rem; opacity: 0.85">{name} {_folded(call.arguments)}</div>'


def _folded(text: str, marks: str = "") -> str:
    """HTML for a text and the `marks` after it. The end of a long text opens on a click."""
    text = masked(text)  # before it is cut in two
    if len(text) <= _IN_VIEW * 1.2:
        return f"{html.escape(text)} {marks}"
    cut = max(text.rfind("\n", 0, _IN_VIEW), text.rfind(" ", 0, _IN_VIEW), _IN_VIEW - 40)
    rest = html.escape(text[cut:_PAGE_CHARACTERS].lstrip())
    if len(text) > _PAGE_CHARACTERS:
        rest += "… (the scenario file has the rest)"
    more = f'<summary class="md-line md-gap">Read on: {len(text) - cut:,} more characters</summary>'
    return f"{html.escape(text[:cut])} {marks}<details>{more}{rest}</details>"
