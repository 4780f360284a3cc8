"""LongMemEval (Wu et al., ICLR 2025): each question comes with a history of its own."""

from datetime import datetime

from memdash.conversation.model import Scenario
from memdash.conversation.parse import parse_scenario
from memdash.conversation.receipt import NO_TEXT
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, objects


def _read(record: Json, draft: Draft) -> Scenario:
    draft.rename(record.get("question_id"))
    sessions = record["haystack_sessions"]
    dates = [draft.time(date) for date in record.get("haystack_dates") or [None] * len(sessions)]
    dated = sorted(zip(dates, sessions, strict=True), key=lambda pair: pair[0] or datetime.min)
    turns, evidence = [], list[str]()
    # Sessions are numbered afresh: the file's own ids give away which ones hold the answer.
    for session, (at, messages) in enumerate(dated, 1):
        for message in objects(messages):
            if not (text := message["content"].strip()):
                draft.notes.leave_out(NO_TEXT)
                continue
            said = {"speaker": message["role"].title(), "role": message["role"], "text": text}
            turns.append(said | {"at": at, "session": session})
            if message.get("has_answer") is True:
                evidence.append(f"f{len(evidence) + 1}")
                turns[-1]["fact_id"] = evidence[-1]
    asked = {"text": record["question"], "at": draft.time(record.get("question_date"))}
    if draft.name.endswith("_abs"):
        asked["query_type"] = "unanswerable"
    else:
        asked["query_type"] = record.get("question_type") or "uncategorised"
        asked["ground_truth"] = [] if record.get("answer") is None else record["answer"]
        asked["required_fact_ids"] = evidence
    if asked.get("required_fact_ids") == []:
        draft.notes.warn(f"{draft.name}: no turn is marked as evidence, so evidence is not scored.")
    return parse_scenario({"turns": [*turns, asked | {"speaker": "User"}]}, draft.name)


FORMAT = Format("LongMemEval", lambda record: "haystack_sessions" in record, _read)
