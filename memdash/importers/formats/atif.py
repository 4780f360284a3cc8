"""ATIF, Harbor's format for any agent's run. A step holds a reply, its calls and their results."""

from collections.abc import Iterable, Iterator

from memdash.conversation.receipt import NOTICES, Notes
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.content import REASONING, add_message, text_of
from memdash.importers.formats.interface import Format, Json, first_of, objects
from memdash.importers.formats.messages import checked_usage
from memdash.importers.outcomes import outcome_of
from memdash.importers.syntax.record import Record


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    for record in records:
        yield record
        about = {"session": first_of(record.value, "session", "session_id"), "is_inner": True}
        inner = objects(record.value.get("subagent_trajectories"), "sub-agent")
        yield from _gather((record._replace(value=each | about) for each in inner), notes)


def _read(record: Json, draft: Draft) -> None:
    agent = record.get("agent") or {}
    draft.rename(first_of(record, "trajectory_id", "session_id"))
    draft.define_tools(agent.get("tool_definitions"))
    for number, step in enumerate(objects(record["steps"], "step"), 1):
        draft.inheriting = bool(step.get("is_copied_context"))
        with guard.placed(f"step {number}"):
            _add(draft, step, step.get("model_name") or agent.get("model_name"))
    draft.about.update(
        written_by=str(agent.get("name") or "") or None,
        session_key=str(first_of(record, "session", "session_id") or "") or None,
        sub_agent="is_inner" in record,
        succeeded=outcome_of(record.get("extra") or {}),
    )


def _add(draft: Draft, step: Json, model: object) -> None:
    at, calls = step.get("timestamp"), objects(step.get("tool_calls"), "tool call")
    results = objects((step.get("observation") or {}).get("results"), "result")
    metrics = step.get("metrics") or {}
    counts = (metrics.get("extra") or {}) | {"prompt_tokens": 0} | metrics
    usage = None if draft.inheriting else checked_usage(counts, draft.notes)
    if step["source"] == "system" and draft.entries:  # an event, and no part of the prompt
        if "context_management" in (step.get("extra") or {}):
            summary = text_of([each.get("content") for each in results], draft.notes)
            draft.summary(summary, model, usage)
            return
        draft.notes.leave_out(NOTICES)
        draft.side_request(model, usage)
    else:
        role = "assistant" if step["source"] == "agent" else step["source"]
        draft.notes.leave_out(REASONING, bool(step.get("reasoning_content")))
        add_message(draft, role, step.get("message"), at=at, calls=calls, model=model, usage=usage)
    for result in results:
        # A terminal's screen answers all of a step's calls, and names none.
        call_id = result.get("source_call_id") or (
            calls[0].get("tool_call_id") if calls and len(results) == 1 else None
        )
        add_message(draft, "tool", result.get("content"), at=at, call_id=call_id)


FORMAT = Format(
    "ATIF trajectory",
    lambda record: str(record.get("schema_version")).startswith("ATIF"),
    _read,
    _gather,
)
