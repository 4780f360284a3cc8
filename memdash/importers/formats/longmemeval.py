"""LongMemEval (Wu et al., ICLR 2025): each question comes with a history of its own."""

from datetime import datetime

from memdash.conversation.model import Query
from memdash.conversation.records import TurnRecord, validated
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, objects


def _read(record: Json, draft: Draft) -> None:
    draft.rename(record.get("question_id"))
    unanswerable = draft.name.endswith("_abs")
    sessions = record["haystack_sessions"]
    dates = [draft.time(date) for date in record.get("haystack_dates") or [None] * len(sessions)]
    dated = sorted(zip(dates, sessions, strict=True), key=lambda pair: pair[0] or datetime.min)
    evidence: list[str] = []
    # Sessions are numbered afresh: the file's own ids give away which ones hold the answer.
    for session, (at, messages) in enumerate(dated, 1):
        for message in objects(messages):
            fact_id = f"f{len(evidence) + 1}" if message.get("has_answer") is True else None
            kept = draft.say(message["role"], message["content"], None, at, str(session), fact_id)
            if kept and fact_id:
                evidence.append(fact_id)
    if not (evidence or unanswerable):
        draft.notes.warn(f"{draft.name}: no turn is marked as evidence, so evidence is not scored.")
    given = {"query_type": record.get("question_type"), "ground_truth": record.get("answer")}
    labels = validated(TurnRecord, {"text": record["question"], **given})
    draft.ask(
        Query(
            number=0,
            speaker="User",
            text=labels.text,
            query_type="unanswerable" if unanswerable else labels.query_type or "uncategorised",
            required_fact_ids=() if unanswerable else tuple(evidence),
            ground_truth=None if unanswerable else labels.ground_truth,
            unanswerable=unanswerable,
            at=draft.time(record.get("question_date")),
        )
    )


FORMAT = Format("LongMemEval", lambda record: "haystack_sessions" in record, _read)
