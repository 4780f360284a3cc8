"""A graph's whole history as a laid-out pyvis network. The browser shows any turn of it."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memdash.core import Fact
from memdash.report.graph.layout import Link, Size, lay_out
from memdash.report.graph.tables import relation, statement
from memdash.report.style import shorten
from memdash.studies.graph_history import GraphHistory

_NAME_FONT, _RELATION_FONT = 15, 13  # pixels
_NAME_LINE, _RELATION_LINE = 16, 22  # characters
_NAME_PADDING = (16, 12)
_LINE_HEIGHT = 1.15
_MOST_PARALLEL = 4  # facts drawn between two entities; the history card lists them all
_MOST_HISTORY = 300
_LONGEST_SENTENCE = 400


def draw(
    history: GraphHistory,
    entities: Sequence[str],
    path: Sequence[int] = (),
    *,
    sentences: bool = True,
) -> dict[str, Any]:
    """What assets/view.js draws. An edge's id is its fact's index in the history."""
    from pyvis.network import Network

    ids = {name: number for number, name in enumerate(entities)}
    links = _links(history, ids, path)
    names = [_wrapped(name) for name in entities]
    boxes = [_size(lines, _NAME_FONT, _NAME_PADDING) for lines in names]
    layout = lay_out(
        boxes,
        {
            link: _size([_edge_label(history.facts[index]) for index in indexes], _RELATION_FONT)
            for link, indexes in links.items()
        },
    )
    network = Network(directed=True, cdn_resources="in_line")
    for name, lines, (x, y), size in zip(entities, names, layout.centres, boxes, strict=True):
        facts = history.entities[name]
        network.add_node(
            ids[name],
            label="\n".join(lines),
            shape="box",
            x=x,
            y=y,
            name=shorten(name, _LONGEST_SENTENCE),
            extent=size,
            since=history.facts[facts[0]].turn,
            facts=facts[-_MOST_HISTORY:],
            unlisted=len(facts[:-_MOST_HISTORY]),
        )
    for link, indexes in links.items():
        for place, index in enumerate(indexes):
            fact = history.facts[index]
            source, target = ids[fact.subject], ids[fact.object]
            lane = place - (len(indexes) - 1) / 2
            network.add_edge(source, target, id=index, lane=lane if source == link[0] else -lane)
    listed = {index for node in network.nodes for index in node["facts"]}
    return {
        "fonts": {"name": _NAME_FONT, "relation": _RELATION_FONT, "lineHeight": _LINE_HEIGHT},
        "nodes": network.nodes,
        "edges": network.edges,
        "labels": [
            {"link": link, "share": layout.label_shares[link], "facts": indexes}
            for link, indexes in links.items()
        ],
        "facts": _records(history, listed.union(*links.values()), sentences),
    }


def _links(
    history: GraphHistory, ids: dict[str, int], path: Sequence[int]
) -> dict[Link, list[int]]:
    """The facts to draw between each pair of entities. An entity's facts about itself have none."""
    links: dict[Link, dict[Fact, int]] = {}
    for index, fact in enumerate(history.facts):
        if len(ids.keys() & history.ends(index)) == 2:
            low, high = sorted((ids[fact.subject], ids[fact.object]))
            # Saying a thing again adds no edge, unless a question went by that very turn.
            claim = fact if index in path else replace(fact, turn=0, sentence="", span=None)
            links.setdefault((low, high), {}).setdefault(claim, index)
    return {
        link: sorted(sorted(claims.values(), key=path.__contains__)[-_MOST_PARALLEL:])
        for link, claims in links.items()
    }


def _records(history: GraphHistory, indexes: set[int], sentences: bool) -> dict[int, Any]:
    replaced: dict[int | None, list[dict[str, Any]]] = {}
    became: dict[int | None, str] = {}
    for old, new in history.supersessions:
        only_the_value = old.subject == new.subject and not (old.negated or new.negated)
        was = old.object if only_the_value else statement(old)
        replaced.setdefault(history.index_of(new), []).append({"value": was, "turn": old.turn})
        became[history.index_of(old)] = new.object if only_the_value else statement(new)
    records = {}
    for index in sorted(indexes):
        fact = history.facts[index]
        turn = history.scenario.turn_by_number[fact.turn]
        records[index] = {
            "subject": fact.subject,
            "relation": relation(fact),
            "object": fact.object,
            "label": _edge_label(fact),
            "negated": fact.negated,
            "turn": fact.turn,
            "supersededAt": fact.superseded_at,
            "replaced": replaced.get(index, []),
            "became": became.get(index, ""),
            "when": _when(fact),
            "speaker": turn.speaker,
            "date": turn.at.date().isoformat() if turn.at else "",
            "sentence": shorten(fact.sentence or turn.text, _LONGEST_SENTENCE) if sentences else "",
        }
    return records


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
    """An estimate, since only the browser knows its fonts."""
    width = max(sum(map(_ems, line)) for line in lines) * font
    return round(width + padding[0]), round(len(lines) * font * _LINE_HEIGHT + padding[1])


def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%…":
        return 1.0 if not character.isascii() else 0.85
    if character in " fijlrtI.,:;'-!|/()":
        return 0.3
    return 0.66 if character.isupper() else 0.54
