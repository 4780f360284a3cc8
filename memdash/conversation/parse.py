"""From one scenario document to a Scenario, with every label checked."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from memdash.conversation import limits
from memdash.conversation.dates import day_comes_first, read_time
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.conversation.receipt import Notes, quoted
from memdash.conversation.records import HeaderRecord, TurnRecord, validated, with_field_names
from memdash.core import EPISODE_FIELDS, MemdashError, Turn

FORMAT_VERSION = 3  # the newest; every older one is read too
DISTANT_TURNS = 10  # evidence further back than this makes a question "distant"
PLACE = "@place"  # set by readers of rows and lines, so that a message can point at them

_TURN_FIELDS = frozenset(TurnRecord.model_fields)
_BODY_FIELDS = (*EPISODE_FIELDS, "calls", "usage")  # any of them lets the text be empty
_TRIPLE = ("subject", "predicate", "object")
_QUESTION_LABELS = ("query_type", "required_fact_ids", "stale_fact_ids", "ground_truth", "needs")
_NOT_IN_QUESTIONS = {
    "fact_id": 'List its evidence in "required_fact_ids".',
    **dict.fromkeys(("calls", "usage"), "Move it to the agent's turn."),
}


def parse_scenario(
    document: Mapping[str, Any], default_name: str = "scenario", notes: Notes | None = None
) -> Scenario:
    notes = notes or Notes()
    fields = with_field_names(document)
    header = validated(HeaderRecord, fields)
    if header.format not in (None, *map(str, range(1, FORMAT_VERSION + 1))):
        raise MemdashError(
            f'the field "format" is {quoted(header.format)}, and this memdash reads formats '
            f"1 to {FORMAT_VERSION}. Correct the field, or upgrade memdash."
        )
    records = fields.get("turns")
    if not isinstance(records, list) or not records:
        others = fields.keys() - {"turns", *HeaderRecord.model_fields}
        hint = _did_you_mean("turns", others, "Is {} meant to be it? ")
        raise MemdashError(
            f'the field "turns" holds no list of turns. {hint}'
            'Write it like "turns": [{"speaker": "Ana", "text": "Hello."}].'
        )
    limits.check_turns(len(records))
    _note_unknown(fields.keys() - {"turns"}, HeaderRecord.model_fields, notes)
    entries, labels, dropped = _read_turns(records, notes)
    _note_alike_speakers(entries, notes)
    given = {name: value for name, value in header if value is not None and name != "format"}
    pairs = {name: tuple(given[name].items()) for name in ("aliases", "many_valued")}
    given = {"name": default_name} | given | pairs
    return Scenario(**given, entries=entries, labels=labels, dropped_tests=dropped)


def computed_query_type(query: Query, evidence_turns: Sequence[int]) -> str:
    if query.unanswerable:
        return "unanswerable"
    if not evidence_turns:
        return "needed-value" if query.needs else "unlabelled"
    if isinstance(query.ground_truth, tuple) and len(query.ground_truth) > 1:
        return "set"
    if query.stale_fact_ids:
        return "update"
    if len(evidence_turns) > 1:
        return "join"
    return "distant" if query.number - evidence_turns[0] > DISTANT_TURNS else "direct"


def _read_turns(
    records: list[Any], notes: Notes
) -> tuple[tuple[Turn | Query, ...], tuple[FactLabel, ...], tuple[int, ...]]:
    """The turns and questions, the facts' labels, and the turns whose tests are dropped."""
    entries: list[Turn | Query] = []
    labels: dict[str, FactLabel] = {}
    named, dropped, number = [], [], 0
    try:
        for number, record in enumerate(records, 1):  # noqa: B007 (the handler reports it)
            if not isinstance(record, dict):
                raise MemdashError(
                    f'{quoted(record)} is no turn. Give it a "speaker" and a "text" field.'
                )
            named.append(with_field_names(record))
        _drop_padding(named)
        day_first = day_comes_first(fields.get("at") for fields in named)
        for number, fields in enumerate(named, 1):
            turn = _record(fields, day_first)
            if _is_question(turn, fields):
                entries.append(_question(number, turn, fields, notes))
                continue
            entries.append(_turn(number, turn))
            if not turn.hindsight:
                dropped.append(number)
            if label := _label(number, turn, labels):
                labels[label.fact_id] = label
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, Query):
                entries[number - 1] = _with_evidence_checked(entry, labels, entries)
    except MemdashError as error:
        record = records[number - 1]
        place = f" ({record[PLACE]})" if isinstance(record, dict) and PLACE in record else ""
        raise MemdashError(f"turn {number}{place}: {error}") from None
    _note_unknown(set().union(*named) - {PLACE}, _TURN_FIELDS, notes)
    return tuple(entries), tuple(labels.values()), tuple(dropped)


def _record(fields: dict[str, Any], day_first: bool | None) -> TurnRecord:
    if (at := fields.get("at")) is not None:
        try:
            fields["at"] = read_time(at, day_first) if str(at).strip() else None
        except MemdashError as error:
            raise MemdashError(f'in the field "at", {error}') from None
    record = validated(TurnRecord, fields)
    has_body = record.text.strip() or any(getattr(record, name) for name in _BODY_FIELDS)
    if not (record.speaker and has_body):
        name = "text" if record.speaker else "speaker"
        state = "empty" if name in fields else "missing"
        hint = _did_you_mean(name, fields.keys() - _TURN_FIELDS, "Is {} meant to be it? ")
        raise MemdashError(f'the field "{name}" is {state}. {hint}Every turn needs one.')
    record.speaker = unicodedata.normalize("NFC", record.speaker)  # macOS keeps accents apart
    return record


def _is_question(record: TurnRecord, fields: Mapping[str, Any]) -> bool:
    given = [name for name in _QUESTION_LABELS if getattr(record, name)]
    if record.turn_type in ("fact", "distractor") and given:
        raise MemdashError(
            f'the field "{given[0]}" belongs to a question, but "turn_type" is '
            f'{record.turn_type}. Remove the field, or set "turn_type" to query.'
        )
    if record.turn_type:
        return record.turn_type == "query"
    return bool(given) or _has_null_answer(fields)


def _drop_padding(rows: list[dict[str, Any]]) -> None:
    """Remove each null "ground_truth" that only pads a table's row, and is no question."""
    nulls = [row for row in rows if _has_null_answer(row)]
    if all("ground_truth" in row for row in rows) or any(row.get("fact_id") for row in nulls):
        for row in nulls:
            is_question = row.get("query_type") or str(row.get("turn_type")).lower() == "query"
            if row.get("required_fact_ids") or row.get("needs") or not is_question:
                del row["ground_truth"]


def _has_null_answer(fields: Mapping[str, Any]) -> bool:
    return fields.get("ground_truth", "") is None


def _turn(number: int, record: TurnRecord) -> Turn:
    names = ("at", "session", "model", "call_id", "compaction", "inherited", *_BODY_FIELDS)
    rest = {name: getattr(record, name) for name in names}
    implied = "assistant" if record.calls or record.usage else "tool" if record.call_id else None
    role = record.role or implied
    return Turn(number, record.speaker or "", record.text, role=role, **rest)


def _label(number: int, record: TurnRecord, earlier: Mapping[str, FactLabel]) -> FactLabel | None:
    missing = [name for name in _TRIPLE if not getattr(record, name)]
    if not record.fact_id:
        if record.turn_type == "fact" or not ((missing and not record.quote) or record.turn_type):
            raise MemdashError('the field "fact_id" is missing. Give the fact an id, such as f1.')
        return None
    if record.fact_id in earlier:
        raise MemdashError(
            f'the field "fact_id" is {quoted(record.fact_id)}, as in turn '
            f"{earlier[record.fact_id].turn}. Give each fact an id of its own."
        )
    if 0 < len(missing) < len(_TRIPLE):
        raise MemdashError(
            f'the field "{missing[0]}" is missing. Give subject, predicate and object, or none.'
        )
    quote = record.quote and _as_spelt(
        record.quote, _turn(number, record), '"quote" is', "this turn"
    )
    triple = (record.subject, record.predicate, record.object)
    return FactLabel(record.fact_id, number, *triple, quote=quote)


def _as_spelt(quote: str, turn: Turn | Query, field: str, place: str) -> str:
    """The quote as its turn spells it, so that a copy with other spaces or capitals serves."""
    body = turn.body if isinstance(turn, Turn) else turn.text
    if quote in body:
        return quote
    if found := re.search(r"\s+".join(map(re.escape, quote.split())), body, re.IGNORECASE):
        return found[0]
    raise MemdashError(
        f"the field {field} {quoted(quote)}, which {place} does not say. "
        "Copy it from the turn's text."
    )


def _question(number: int, record: TurnRecord, fields: Mapping[str, Any], notes: Notes) -> Query:
    for name, fix in _NOT_IN_QUESTIONS.items():
        if getattr(record, name):
            raise MemdashError(f'a question cannot have the field "{name}". {fix}')
    if stray := record.quotes.keys() - set(record.required_fact_ids):
        raise MemdashError(
            f'the field "quotes" names {quoted(min(stray))}. Add it to "required_fact_ids".'
        )
    named_so = (record.query_type or "").lower() == "unanswerable" and not record.ground_truth
    unanswerable = named_so or _has_null_answer(fields)
    if unanswerable and record.required_fact_ids:
        notes.warn(
            f"Turn {number} is unanswerable, so its evidence is not scored. To score evidence "
            'alone, remove "ground_truth" instead of setting it to null.'
        )
    required = () if unanswerable else record.required_fact_ids
    quotes = {fact_id: quote or "" for fact_id, quote in record.quotes.items()}
    names = ("stale_fact_ids", "ground_truth", "also_accept", "suggested", "at", "session", "needs")
    return Query(
        number,
        record.speaker or "",
        record.text,
        record.query_type or "",
        required,
        unanswerable=unanswerable,
        own_quotes=tuple(map(quotes.get, required)) if quotes else (),
        **{name: getattr(record, name) for name in names},
    )


def _with_evidence_checked(
    query: Query, labels: Mapping[str, FactLabel], entries: Sequence[Turn | Query]
) -> Query:
    for name in ("required_fact_ids", "stale_fact_ids"):
        for fact_id in getattr(query, name):
            if fact_id not in labels:
                fix = _did_you_mean(fact_id, labels, "Did you mean {}?") or "Correct or remove it."
                raise MemdashError(
                    f'the field "{name}" names {quoted(fact_id)}, which is no turn\'s '
                    f'"fact_id". {fix}'
                )
    evidence = [labels[fact_id].turn for fact_id in query.required_fact_ids]
    if evidence and max(evidence) > query.number:
        late = query.required_fact_ids[evidence.index(max(evidence))]
        raise MemdashError(
            f'the field "required_fact_ids" names {quoted(late)}, which is not said until turn '
            f"{max(evidence)}. Move the question after its evidence."
        )
    quotes = tuple(
        quote and _as_spelt(quote, entries[turn - 1], '"quotes" has', f"turn {turn}")
        for quote, turn in zip(query.own_quotes, evidence, strict=False)
    )
    query_type = query.query_type or computed_query_type(query, evidence)
    return replace(query, query_type=query_type, own_quotes=quotes)


def _note_unknown(names: Iterable[str], known: Iterable[str], notes: Notes) -> None:
    for name in sorted(set(names).difference(known)):
        hint = _did_you_mean(name, known, " Did you mean {}?")
        notes.warn(f"The field {quoted(name)} is not part of the format and was ignored.{hint}")


def _note_alike_speakers(entries: Iterable[Turn | Query], notes: Notes) -> None:
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(e.speaker for e in entries if isinstance(e, Turn) and not e.role):
        first = spellings.setdefault(unicodedata.normalize("NFKC", name).lower().strip("."), name)
        if first != name:
            notes.warn(f"{quoted(first)} and {quoted(name)} were read as two speakers.")


def _did_you_mean(word: str, choices: Iterable[str], sentence: str) -> str:
    close = difflib.get_close_matches(word[:100], [choice[:100] for choice in choices], 1, 0.7)
    return sentence.format(quoted(close[0])) if close else ""
