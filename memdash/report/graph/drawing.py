"""A graph's whole history as a laid-out pyvis network. The browser shows any turn of it."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from memdash.core import Fact
from memdash.memories.graph import Change
from memdash.report.graph.answer import Answer
from memdash.report.graph.layout import CANVAS, Link, Size, lay_out
from memdash.report.graph.records import Row, old_and_new, record_rows
from memdash.report.graph.scope import neighbourhood
from memdash.report.graph.tables import relation, relation_name
from memdash.report.style import shorten
from memdash.studies.graph_history import GraphHistory

_FONTS = {"name": 15, "stop": 18, "relation": 14, "hop": 16, "row": 14}  # pixels
_NAME_LINE, _RELATION_LINE = 16, 22  # characters
_NAME_PADDING = (16, 12)
_BADGE = 26  # pixels for a hop's number, and for the tag over the chain's end
_LINE_HEIGHT, _ROW_HEIGHT = 1.15, 18
_MOST_PARALLEL = 4  # facts drawn between two entities; the history card lists them all
_MOST_HISTORY = 300  # facts on a card, and changes on the timeline
_LONGEST_SENTENCE = 400
_FIRST_TRY, _FIRST_TRY_WITH_CHAIN, _FEWEST = 24, 14, 3  # entities
_LEAST_SCALE = 0.82  # at which the smallest text is 11.5 pixels


@dataclass(frozen=True)
class Picture:
    entities: tuple[str, ...]  # a node's id is its place here
    drawing: dict[str, Any]  # for assets/view.js; an edge's id is its fact's index in the history


def picture(
    history: GraphHistory,
    focus: str | None = None,
    answer: Answer | None = None,
    most: int | None = None,
) -> Picture:
    """The graph with up to `most` entities, or else as many as can be read on a small screen."""
    history = answer.history if answer else history
    limit = most or (_FIRST_TRY_WITH_CHAIN if answer and answer.hops else _FIRST_TRY)
    while True:
        entities = neighbourhood(history, limit, focus, answer)
        drawing = _draw(history, entities, answer)
        limit = min(limit, len(entities)) * 5 // 6
        if most or limit < _FEWEST or _scale(drawing["nodes"]) >= _LEAST_SCALE:
            return Picture(entities, drawing)


def _scale(nodes: Sequence[dict[str, Any]]) -> float:
    """How much a drawing must shrink to fit the canvas of a 1280x720 window."""
    spans = (
        max(node[axis] + node["extent"][side] / 2 for node in nodes)
        - min(node[axis] - node["extent"][side] / 2 for node in nodes)
        for side, axis in enumerate("xy")
    )
    return float(min(room / span for room, span in zip(CANVAS, spans, strict=True)))


def _draw(history: GraphHistory, entities: Sequence[str], answer: Answer | None) -> dict[str, Any]:
    from pyvis.network import Network

    ids = {name: number for number, name in enumerate(entities)}
    hops, sent = (answer.hops, answer.sent) if answer else ((), ())
    stops = [ids[name] for name in dict.fromkeys(answer.stops if answer else ()) if name in ids]
    links = _links(history, ids, (*hops, *sent))
    boxes = [_box(history, name, ids[name] in stops) for name in entities]
    sizes = [box["extent"] for box in boxes]
    ends = [ids[name] for name in (answer.ends if answer else ()) if name in ids]
    for end in ends:
        sizes[end] = (max(sizes[end][0], 90), sizes[end][1] + _BADGE)
    labels = {link: _label_size(history, indexes, hops) for link, indexes in links.items()}
    centres, label_shares = lay_out(sizes, labels, stops)
    network = Network(directed=True, cdn_resources="in_line")
    for name, box, (x, y) in zip(entities, boxes, centres, strict=True):
        facts = history.entities[name]
        network.add_node(
            ids[name],
            shape="box",
            x=x,
            y=y,
            name=shorten(name, _LONGEST_SENTENCE),
            since=min(history.facts[index].turn for index in facts),
            facts=facts[-_MOST_HISTORY:],
            unlisted=len(facts[:-_MOST_HISTORY]),
            **box,
        )
    for link, indexes in links.items():
        for place, index in enumerate(indexes):
            fact = history.facts[index]
            source, target = ids[fact.subject], ids[fact.object]
            lane = place - (len(indexes) - 1) / 2
            network.add_edge(source, target, id=index, lane=lane if source == link[0] else -lane)
    listed = {index for node in network.nodes for index in node["facts"]}.union(*links.values())
    known = len(history.entities)
    return {
        "fonts": _FONTS | {"lineHeight": _LINE_HEIGHT, "rowHeight": _ROW_HEIGHT},
        "nodes": network.nodes,
        "edges": network.edges,
        "labels": [
            {"link": link, "share": label_shares[link], "facts": indexes}
            for link, indexes in links.items()
        ],
        "facts": {index: _fact(history, index) for index in sorted(listed)},
        "changes": [_change(history, each, ids) for each in history.changes[-_MOST_HISTORY:]],
        "unlistedChanges": len(history.changes[:-_MOST_HISTORY]),
        "part": f"{len(ids)} of {known:,} entities" if len(ids) < known else "",
        "lastTurn": max(len(history.scenario.entries), 1),
        "answer": answer
        and {
            "sent": sent,
            "hops": hops,
            "stops": stops,
            "ends": ends,
            "replaced": list(answer.replaced),
            "wrong": answer.is_wrong,
        },
    }


def _box(history: GraphHistory, name: str, on_chain: bool) -> dict[str, Any]:
    """An entity's label and size. A record's box has room for every row that it will ever show."""
    lines, font = _wrapped(name), _FONTS["stop" if on_chain else "name"]
    if not (rows := record_rows(history, name)):
        return {"label": "\n".join(lines), "extent": _size(lines, font, _NAME_PADDING)}
    title = shorten(name, 2 * _NAME_LINE)
    column = _size([row.name for row in rows], _FONTS["row"], (10, 0))[0]
    values = _size([line for row in rows for line in _row_lines(row)], _FONTS["row"] + 1)[0]
    width = max(_size([title], font + 1)[0], column + values) + _NAME_PADDING[0]
    height = 32 + _ROW_HEIGHT * sum(len(_row_lines(row)) for row in rows)
    drawn = [asdict(row) | {"wraps": len(_row_lines(row)) > 1} for row in rows]
    return {"label": title, "extent": (width, height), "rows": drawn, "column": column}


def _row_lines(row: Row) -> list[str]:
    parts = [part for part in (row.value, row.new and f"→ {row.new}") if part]
    return parts if sum(map(len, parts)) > 28 else [" ".join(parts)]


def _label_size(history: GraphHistory, indexes: Sequence[int], hops: Sequence[int]) -> Size:
    lines = [_edge_label(history.facts[index]) for index in indexes]
    if any(index in hops for index in indexes):
        return _size(lines, _FONTS["hop"] + 1, (_BADGE, 6))
    return _size(lines, _FONTS["relation"])


def _links(
    history: GraphHistory, ids: dict[str, int], sent: Sequence[int]
) -> dict[Link, list[int]]:
    """The facts to draw between each pair of entities. An entity's facts about itself have none."""
    links: dict[Link, dict[object, int]] = {}
    for index, fact in enumerate(history.facts):
        if len(ids.keys() & history.ends(index)) == 2:
            low, high = sorted((ids[fact.subject], ids[fact.object]))
            # Saying a thing again adds no edge, nor does a record's link back to its owner.
            claim: object = replace(fact, turn=0, sentence="", span=None)
            if fact.is_record:
                claim = fact.superseded_at
            claims = links.setdefault((low, high), {})
            if claim not in claims or (index in sent and claims[claim] not in sent):
                claims[claim] = index
    return {
        link: sorted(sorted(claims.values(), key=sent.__contains__)[-_MOST_PARALLEL:])
        for link, claims in links.items()
    }


def _fact(history: GraphHistory, index: int) -> dict[str, Any]:
    fact = history.facts[index]
    turn = history.scenario.turn_by_number[fact.turn]
    quoted = not fact.is_record  # a field's JSON would only repeat the fact
    return {
        "subject": shorten(fact.subject, _LONGEST_SENTENCE),
        "relation": relation(fact),
        "object": shorten(fact.object, _LONGEST_SENTENCE),
        "label": _edge_label(fact),
        "negated": fact.negated,
        "turn": fact.turn,
        "supersededAt": fact.superseded_at,
        "when": _when(fact),
        "speaker": shorten(turn.speaker),
        "date": turn.at.date().isoformat() if turn.at else "",
        "sentence": shorten(fact.sentence or turn.text, _LONGEST_SENTENCE) if quoted else "",
    }


def _change(history: GraphHistory, change: Change, ids: dict[str, int]) -> dict[str, Any]:
    old, new = old_and_new(change)
    indexes = [history.index_of(fact) if fact else None for fact in (change.old, change.new)]
    ends = {end for index in indexes if index is not None for end in history.ends(index)}
    return {
        "turn": change.turn,
        "speaker": shorten(history.scenario.turn_by_number[change.new.turn].speaker),
        "subject": shorten(change.subject),
        "relation": shorten(relation_name(change.predicate)),
        "was": shorten(old),
        "now": shorten(new),
        "oldFact": indexes[0],
        "newFact": indexes[1],
        "drawn": ends <= ids.keys(),
    }


def _when(fact: Fact) -> str:
    if fact.holds_from:
        return f"holds from {fact.holds_from.isoformat()}"
    return "" if fact.tense == "present" else f"said of the {fact.tense}"


def _edge_label(fact: Fact) -> str:
    planned = " (planned)" if fact.tense == "future" else ""
    return shorten(relation(fact), _RELATION_LINE) + planned


def _wrapped(name: str) -> list[str]:
    line = shorten(name, 2 * _NAME_LINE + 2)
    if len(line) <= _NAME_LINE or (" " not in line and len(line) <= 1.5 * _NAME_LINE):
        return [line or "…"]
    first, *_ = textwrap.wrap(line, _NAME_LINE)
    return [first, shorten(line[len(first) :], _NAME_LINE + 2)]


def _size(lines: Sequence[str], font: int, padding: Size = (0, 0)) -> Size:
    """The pixels that some lines take: an estimate, since only the browser knows its fonts."""
    width = max(sum(map(_ems, line)) for line in lines) * font
    return round(width + padding[0]), round(len(lines) * font * _LINE_HEIGHT + padding[1])


def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%…":
        return 1.0 if not character.isascii() else 0.85
    if character in " fijlrtI.,:;'-!|/()":
        return 0.3
    return 0.66 if character.isupper() else 0.54
