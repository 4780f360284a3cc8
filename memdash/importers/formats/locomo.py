"""LoCoMo (Maharana et al., ACL 2024): dated sessions, then questions with evidence ids."""

import re
from dataclasses import replace

from memdash.conversation.model import Query
from memdash.conversation.records import TurnRecord, validated
from memdash.english.counts import counted
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json

_QUERY_TYPES = {
    "1": "multi-hop",
    "2": "temporal",
    "3": "open-domain",
    "4": "single-hop",
    "5": "unanswerable",
}
_SESSION = re.compile(r"session_(\d{1,9})")
_TURN_ID = re.compile(r"D:?(\d{1,9}):(\d{1,9})")


def _recognises(record: Json) -> bool:
    conversation = record.get("conversation")
    return isinstance(conversation, dict) and any(map(_SESSION.fullmatch, conversation))


def _read(record: Json, draft: Draft) -> None:
    draft.rename(record.get("sample_id"))
    conversation, items = record["conversation"], record.get("qa") or []
    cited = {turn_id for item in items for turn_id in _turn_ids(item.get("evidence"))}
    said: set[str] = set()
    sessions = [(int(m[1]), key) for key in conversation if (m := _SESSION.fullmatch(key))]
    for number, key in sorted(sessions):
        at = draft.time(conversation.get(f"{key}_date_time"))
        for turn in conversation[key]:
            text = (turn.get("text") or "").strip()
            if caption := turn.get("blip_caption"):
                text += f" [photo: {caption}]"
            ids = (each for each in _turn_ids(turn.get("dia_id")) if each not in said)
            fact_id = next((each for each in ids if each in cited), None)
            if draft.say(None, text, turn["speaker"], at, str(number), fact_id) and fact_id:
                said.add(fact_id)
    _ask(draft, items, said)
    summaries = ("event_summary", "observation", "session_summary")
    draft.notes.leave_out("sets of summaries and observations", sum(k in record for k in summaries))


def _ask(draft: Draft, items: list[Json], said: set[str]) -> None:
    repaired = unscored = 0
    for item in items:
        query = _question(item)
        if not query.unanswerable:
            evidence = _turn_ids(item.get("evidence"))
            if evidence and said.issuperset(evidence):
                repaired += set(evidence) != set(item["evidence"])
                query = replace(query, required_fact_ids=evidence)
            else:
                unscored += 1
        draft.ask(query)
    if repaired:
        draft.notes.warn(
            f"{draft.name}: repaired the packed or zero-padded evidence ids of "
            f"{counted(repaired, 'question')}."
        )
    if unscored:
        draft.notes.warn(
            f"{draft.name}: {counted(unscored, 'question')} with empty evidence, or evidence "
            "that names no turn, will be asked but not scored for evidence."
        )


def _question(item: Json) -> Query:
    query_type = _QUERY_TYPES.get(str(item.get("category")), "uncategorised")
    unanswerable = query_type == "unanswerable"
    fields = validated(TurnRecord, {"text": item["question"], "ground_truth": item.get("answer")})
    answer = None if unanswerable else fields.ground_truth
    return Query(0, "User", fields.text, query_type, ground_truth=answer, unanswerable=unanswerable)


def _turn_ids(value: object) -> tuple[str, ...]:
    """Ids come packed ("D1:1; D2:3") and zero-padded ("D2:01")."""
    found = _TURN_ID.findall(str(value))
    return tuple(dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in found))


FORMAT = Format("LoCoMo", _recognises, _read)
