"""A tool's record as one box: its changed fields as old → new, and a few of the others."""

from dataclasses import dataclass
from itertools import takewhile

from memdash.memories.graph import Change
from memdash.report.graph.tables import relation_name
from memdash.report.style import shorten
from memdash.studies.graph_history import GraphHistory

_MOST_CHANGED, _MOST_PLAIN = 5, 2  # rows; the record's card lists every field
_LONGEST_NAME, _LONGEST_VALUE = 18, 24


@dataclass(frozen=True)
class Row:
    """A field, which holds `value` from turn `since`, and `new` from turn `changed`."""

    name: str
    value: str
    since: int
    new: str = ""
    changed: int | None = None


def record_rows(history: GraphHistory, name: str) -> list[Row]:
    """The rows of an entity's box. Only a record has any."""
    fields = [
        history.facts[index]
        for index in history.entities[name]
        if history.facts[index].is_record and len(history.ends(index)) == 1
    ]
    changes = [each for each in history.changes_of.get(name, ()) if each.new.is_record]
    # A field that is new to the record is always shown: it tends to be news, such as a status.
    shown = sorted(changes, key=lambda each: each.old is None)[-_MOST_CHANGED:]
    rows = [_changed_row(each) for each in sorted(shown, key=changes.index)]
    changed = {each.predicate for each in changes}
    plain = [each for each in fields if each.predicate not in changed and each.object not in name]
    return rows + [
        Row(_name(each.predicate), shorten(each.object, _LONGEST_VALUE), each.turn)
        for each in plain[: max(_MOST_PLAIN - len(rows) // 2, 0)]
    ]


def old_and_new(change: Change) -> tuple[str, str]:
    """A change's two values. A record's repeats no label: "price 1859" and "140"."""
    old, new = change.old_value or "", change.new_value or ""
    if change.new.is_record:
        pairs = zip(old.split()[:-1], new.split()[:-1], strict=False)
        shared = list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isalpha(), pairs))
        new = " ".join(new.split()[len(shared) :])
    return old, new or "(gone)"


def _changed_row(change: Change) -> Row:
    old, new = (shorten(each, _LONGEST_VALUE) for each in old_and_new(change))
    since = change.old.turn if change.old else change.turn
    return Row(_name(change.predicate), old, since, new, change.turn)


def _name(predicate: str) -> str:
    return shorten(relation_name(predicate), _LONGEST_NAME)
