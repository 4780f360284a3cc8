"""LoCoMo (Maharana et al., ACL 2024): dated sessions, then questions with evidence ids."""

import re

from memdash.conversation.model import Scenario
from memdash.conversation.parse import parse_scenario
from memdash.conversation.receipt import NO_TEXT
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


def _read(record: Json, draft: Draft) -> Scenario:
    draft.rename(record.get("sample_id"))
    conversation, items = record["conversation"], record.get("qa") or []
    unsaid = {turn_id for item in items for turn_id in _turn_ids(item.get("evidence"))}
    turns = []
    sessions = [(int(m[1]), key) for key in conversation if (m := _SESSION.fullmatch(key))]
    for number, key in sorted(sessions):
        about = {"session": number, "at": draft.time(conversation.get(f"{key}_date_time"))}
        for turn in conversation[key]:
            photo = f" [photo: {caption}]" if (caption := turn.get("blip_caption")) else ""
            if text := ((turn.get("text") or "").strip() + photo).strip():
                fact_id = min(unsaid.intersection(_turn_ids(turn.get("dia_id"))), default="")
                unsaid.discard(fact_id)
                turns.append(about | {"speaker": turn["speaker"], "text": text, "fact_id": fact_id})
            else:
                draft.notes.leave_out(NO_TEXT)
    summaries = ("event_summary", "observation", "session_summary")
    draft.notes.leave_out("sets of summaries and observations", sum(k in record for k in summaries))
    return parse_scenario({"turns": turns + _questions(items, unsaid, draft)}, draft.name)


def _questions(items: list[Json], unsaid: set[str], draft: Draft) -> list[Json]:
    questions, repaired, unscored = [], 0, 0
    for item in items:
        category = str(item.get("category")).removesuffix(".0")  # as pandas writes it
        query_type = _QUERY_TYPES.get(category, "uncategorised")
        questions.append({"speaker": "User", "text": item["question"], "query_type": query_type})
        if query_type == "unanswerable":
            continue
        questions[-1]["ground_truth"] = [] if item.get("answer") is None else item["answer"]
        if (evidence := _turn_ids(item.get("evidence"))) and unsaid.isdisjoint(evidence):
            repaired += set(evidence) != set(item["evidence"])
            questions[-1]["required_fact_ids"] = evidence
        else:
            unscored += 1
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
    return questions


def _turn_ids(value: object) -> tuple[str, ...]:
    """Ids come packed ("D1:1; D2:3") and zero-padded ("D2:01")."""
    found = _TURN_ID.findall(str(value))
    return tuple(dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in found))


FORMAT = Format("LoCoMo", _recognises, _read)
