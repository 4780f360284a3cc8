"""memdash's own format: whole scenarios, or loose turns as rows, lines or a bare list."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from memdash.conversation.model import Scenario
from memdash.conversation.parse import PLACE, parse_scenario
from memdash.conversation.receipt import NO_TEXT, Notes, quoted
from memdash.conversation.records import HeaderRecord, TurnRecord, with_field_names
from memdash.conversation.values import field_name
from memdash.core import MemdashError
from memdash.importers.draft import SYSTEM_MESSAGES, Draft, role_of
from memdash.importers.formats import guard
from memdash.importers.formats.interface import Format, Json
from memdash.importers.syntax.columns import SYNONYMS, names_a_turn, stand_ins
from memdash.importers.syntax.record import CutShortError, Record
from memdash.importers.timing import oldest_first, settle_times

_OWN_FIELDS = {"turns", "speaker", "turn_type", "fact_id", "required_fact_ids", "ground_truth"}
_HEADER_FIELDS = (*HeaderRecord.model_fields, "scenario")
_FIELDS = {*_HEADER_FIELDS, *TurnRecord.model_fields}


def _names(value: object) -> set[str]:
    return {field_name(key) for key in value} if isinstance(value, dict) else set()


def _is_whole(value: object) -> bool:
    """Whether it is a whole scenario, even one whose "turns" field is misspelt."""
    if "turns" in (names := _names(value)):
        return True
    if not isinstance(value, dict) or "text" in names or names_a_turn(names):
        return False
    lists = (field_name(str(key)) for key, item in value.items() if isinstance(item, list))
    return bool(difflib.get_close_matches("turns", [name[:100] for name in lists], 1, 0.7))


def recognises_loosely(record: Json) -> bool:
    """The last resort: anything with an author and a text, or a scenario without its turns."""
    names = _names(record)
    return (
        names_a_turn(names) or "text" in names or {"format", "name"} <= names or _is_whole(record)
    )


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    loose: list[Record] = []
    whole = False
    for record in records:
        if _is_whole(record.value):
            whole = True
            yield record
        else:
            loose.append(record)
    if whole and not any("text" in _names(record.value) for record in loose):
        yield from loose  # broken scenarios, for the loader to report
    elif loose:
        # Any other broken line is an error: leaving it out would move the turns' numbers.
        if isinstance(loose[-1].value, CutShortError):
            yield loose.pop()
        yield from _scenarios_of(loose, notes)


def _scenarios_of(records: list[Record], notes: Notes) -> Iterator[Record]:
    rows = list(map(_row, records))
    columns = set().union(*rows)
    renames = stand_ins(columns)
    author = next((name for name, field in renames.items() if field == "speaker"), "name")
    if author != "name" and "name" in columns and _names_follow(author, rows):
        renames = stand_ins(columns - {*SYNONYMS["speaker"]} | {"name"})
    for name, field in renames.items():
        notes.warn(f'{quoted(name)} was read as "{field}".')
    if names_people := "name" in columns - renames.keys() and _names_alternate(rows):
        notes.warn('"name" goes back and forth, so it was ignored. Use "scenario" to split a file.')
    speakers = (row.get(name) for row in rows for name in ("speaker", author))
    has_assistant = "assistant" in map(role_of, speakers)
    documents: dict[str, Json] = {}
    title = ""
    for row, record in zip(rows, records, strict=True):
        turn = _renamed(row, renames)
        if renames:  # another program's rows, whose other fields would only be warned of
            with guard.placed(record.place):
                guard.unread_fields({k: v for k, v in turn.items() if k not in _FIELDS}, notes)
        header = {name: turn.pop(name) for name in _HEADER_FIELDS if name in turn}
        if names_people:
            header.pop("name", None)
        # A table may name its scenario in the first row only.
        title = str(header.pop("scenario", None) or header.get("name") or title)
        document = documents.setdefault(title, {"name": title, "turns": []})
        document.update((name, value) for name, value in header.items() if value or value is False)
        if not isinstance(record.value, dict):  # for the parser to report
            document["turns"].append(record.value)
        elif "text" in renames.values() and not (turn.get("text") or turn.get("turn_type")):
            notes.leave_out(NO_TEXT)  # usual in a log; in a scenario, a mistake
        elif _is_system_prompt(turn, has_assistant):
            notes.leave_out(SYSTEM_MESSAGES)
            if (text := str(turn["text"])) not in (prompt := str(document.get("system", ""))):
                document["system"] = f"{prompt}\n\n{text}".strip()
        elif turn or not header:
            has_line = record.place and not record.place.startswith("item")
            document["turns"].append({**turn, PLACE: record.place} if has_line else turn)
    # A JSON list in our own fields is a scenario file, whose order and dates are as written.
    if renames or not any(record.place.startswith("item") for record in records):
        for document in documents.values():
            document["turns"] = oldest_first(document["turns"], notes)
        turns = [t for each in documents.values() for t in each["turns"] if isinstance(t, dict)]
        settle_times(turns, notes, ours="at" not in renames.values())
    return map(Record, documents.values())


def _row(record: Record) -> Json:
    """A record's fields under our spelling of their names; none, if it is no object."""
    try:
        if isinstance(record.value, MemdashError):
            raise record.value
        return with_field_names(record.value) if isinstance(record.value, dict) else {}
    except MemdashError as error:
        raise MemdashError(f"{record.place}: {error}") from None


def _is_system_prompt(turn: Json, has_assistant: bool) -> bool:
    """Whether a row is a system prompt. With no assistant, "System" is only a speaker."""
    named_so = has_assistant and str(turn.get("speaker")).lower() == "system"
    is_system = role_of(turn.get("role")) == "system" or named_so
    return is_system and bool(turn.get("text")) and not turn.get("fact_id")


def _names_follow(author: str, rows: list[Json]) -> bool:
    """Whether each value of the `author` column, such as a user's id, has a "name" of its own."""
    pairs = {(str(row.get(author)), str(row.get("name"))) for row in rows if row}
    authors, names = ({pair[side] for pair in pairs} for side in (0, 1))
    return "None" not in names and 1 < len(names) == len(authors) == len(pairs)


def _names_alternate(rows: list[Json]) -> bool:
    """Whether "name" returns to earlier values, and so names people, not conversations."""
    runs = [name for name, _ in groupby(str(row["name"]) for row in rows if row.get("name"))]
    return len(runs) > len(set(runs))


def _renamed(fields: Json, renames: dict[str, str]) -> Json:
    turn = {renames.get(name, name): value for name, value in fields.items()}
    if "speaker" in renames.values() and "role" in fields:
        turn["speaker"] = turn.get("speaker") or fields["role"]
        turn["role"] = role_of(fields["role"])
    if "date" in renames and "date" in fields and "time" in fields:
        turn["at"] = f"{str(fields['date']).removesuffix(' 00:00:00')} {turn.pop('time')}"
    return turn


def _read(record: Json, draft: Draft) -> Scenario:
    return parse_scenario(record, draft.name, draft.notes)


FORMAT = Format("Scenario file", lambda record: bool(_OWN_FIELDS & _names(record)), _read, _gather)
LOOSE = replace(FORMAT, recognises=recognises_loosely)
