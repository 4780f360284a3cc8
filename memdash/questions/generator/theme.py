"""The subject matter and phrasing of a conversation, read from themes/.

In a phrase, {s} is the subject, {o} the value and {old} the value that it replaces.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

THEMES = ("software", "festival", "shipping")


@dataclass(frozen=True, eq=False)
class Kind:
    """A sort of thing, with either a list of values or a form that makes new names."""

    form: str = ""  # may hold {word}, {Word}, {First} and {number}
    values: tuple[str, ...] = ()
    twins: tuple[str, ...] = ()  # forms of a near-identical name
    chatter: tuple[str, ...] = ()  # remarks that name one and settle nothing


@dataclass(frozen=True, eq=False)
class Relation:
    subject: Kind
    object: Kind
    says: tuple[str, ...]
    asks: tuple[str, ...]
    proposal: str  # completes "How about ...?"
    predicate: str | None = None  # None for a remark that fits no triple
    describes: str = ""  # names the value by way of the subject, for a join
    changes: tuple[str, ...] = ()
    asks_before: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Theme:
    description: str
    speakers: tuple[str, ...]
    chain: tuple[Relation, ...]  # each one's object is the next one's subject
    details: tuple[Relation, ...]
    group: Relation  # has several values at once
    reason: Relation
    lesson: Relation


@cache
def load_theme(name: str) -> Theme:
    document = _read(name)
    kinds = {key: Kind(**_frozen(fields)) for key, fields in document["kinds"].items()}

    def relation(fields: dict[str, Any]) -> Relation:
        ends: dict[str, Any] = {end: kinds[fields[end]] for end in ("subject", "object")}
        return Relation(**_frozen(fields) | ends)

    return Theme(
        document["description"],
        tuple(document["speakers"]),
        tuple(map(relation, document["chain"])),
        tuple(map(relation, document["details"])),
        *(relation(document[key]) for key in ("group", "reason", "lesson")),
    )


@cache
def common_phrases() -> dict[str, tuple[str, ...]]:
    """Phrases and name parts that every theme shares."""
    return _frozen(_read("common"))


def _read(name: str) -> Any:
    text = files(__package__).joinpath("themes", f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))  # every value is text


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in fields.items()}
