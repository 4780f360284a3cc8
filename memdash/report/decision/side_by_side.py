"""A set-up's request beside the logged one, as HTML for the Decide page and the memo."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import groupby

from memdash.core import Message, Snippet
from memdash.decision.rule import Decision
from memdash.decision.specimen import Specimen
from memdash.english.counts import counted
from memdash.masking import masked
from memdash.report.decision.words import name_of
from memdash.report.questions import step_text
from memdash.report.style import shorten
from memdash.text import estimate_tokens

_UNFOLDED = 280  # characters of a message that show without a click
_FIRST_ROWS, _LAST_ROWS = 5, 12  # those between them are folded
_LEFT_OUT = '<div class="md-message md-absent">left out</div>'

Row = tuple[Snippet | None, Snippet | None]  # the logged line, and the one that is sent


@dataclass(frozen=True)
class SideBySide:
    title: str
    finding: str
    html: str  # escaped and masked


def side_by_side(specimen: Specimen, decision: Decision, *, text: bool = True) -> SideBySide:
    """Without `text`, each message shows only its role and its size."""
    name, query = name_of(specimen.point, decision), specimen.query
    scenario = decision.sweep.scenarios[specimen.conversation]
    place = shorten(scenario.name, 40) if text else f"Conversation {specimen.conversation + 1}"
    logged_tokens = estimate_tokens("\n".join(each.text for each in specimen.logged))
    finding = (
        f"{place}, turn {query.number:,}: {name} would send {specimen.tokens:,} tokens after the "
        f"system prompt, where the log has about {logged_tokens:,}"
        f"{' and a summary of earlier turns' * specimen.compacted}."
    )
    if text and query.hindsight:
        finding += f" The agent then {step_text(query, scenario)}."
    rows = list(_folded(_aligned(specimen.logged, specimen.sent), text))
    if len(middle := rows[_FIRST_ROWS:-_LAST_ROWS]) > 1:
        rows[_FIRST_ROWS:-_LAST_ROWS] = [_fold("more of the request", middle)]
    heads = f'<div class="md-pair"><b>As logged</b><b>{escape(name)}</b></div>'
    style = (files(__package__) / "side_by_side.css").read_text("utf-8")
    is_leader = decision.leader and decision.leader.set_up == specimen.point.set_up
    return SideBySide(
        f"One request that {'it' if is_leader else 'the best alternative'} would send",
        finding,
        f'<style>{style}</style><div class="md-request">{heads}{"".join(rows)}</div>',
    )


def _aligned(logged: Sequence[Snippet], sent: Sequence[Snippet]) -> Iterator[Row]:
    """Each line that is sent stands beside the logged turn that it is, or is part of."""
    places = {each.sources: place for place, each in enumerate(logged) if each.sources}
    shown, is_loop = 0, isinstance(sent[0], Message) and len(sent) > 1
    for line in sent:
        place = places.get(line.sources, -1)
        if place < shown or (is_loop and not isinstance(line, Message)):
            yield None, line
            continue
        yield from ((each, None) for each in logged[shown:place])
        yield logged[place], line
        shown = place + 1
    yield from ((each, None) for each in logged[shown:])


def _folded(rows: Iterable[Row], text: bool) -> Iterator[str]:
    """A run of rows that are alike shows only its ends, so that what differs stands out."""
    for fate, alike in groupby(rows, _fate):
        run = [_row(*each, text) for each in alike]
        if fate != "changed" and len(middle := run[1:-1]) > 1:
            run[1:-1] = [_fold(f"{len(middle):,} more messages, {fate}", middle)]
        yield from run


def _fate(row: Row) -> str:
    logged, sent = row
    if not sent:
        return "left out"
    return "unchanged" if logged and logged.text == sent.text else "changed"


def _fold(summary: str, rows: Iterable[str]) -> str:
    return f"<details><summary>{summary}</summary>{''.join(rows)}</details>"


def _row(logged: Snippet | None, sent: Snippet | None, text: bool) -> str:
    is_same = _fate((logged, sent)) == "unchanged"
    left = _cell(logged, "kept" if is_same else "gone", text) if logged else "<div></div>"
    right = _cell(sent, "kept" if is_same else "new", text) if sent else _LEFT_OUT
    return f'<div class="md-pair">{left}{right}</div>'


def _cell(line: Snippet, fate: str, text: bool) -> str:
    role = line.turn.role if isinstance(line, Message) else "context"
    size = counted(estimate_tokens(line.text), "token")
    body = masked(line.text) if text else size
    if len(body) > _UNFOLDED:
        start, rest = escape(body[:_UNFOLDED]), escape(body[_UNFOLDED:])
        body = f"<details><summary>{start}<i> … {size}</i></summary>{rest}</details>"
    else:
        body = escape(body)
    return f'<div class="md-message md-{fate}"><small>{role}</small>{body}</div>'
