"""ATIF, Harbor's format for any agent's run. A step holds a reply, its calls and their results."""

from collections.abc import Iterator

from memdash.conversation.receipt import NOTICES
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, objects
from memdash.importers.formats.messages import INHERITED, LEFT_OUT, PLACE
from memdash.importers.outcomes import outcome_of


def _with_sub_agents(record: Json) -> list[Json]:
    about = {"session": first_of(record, "session", "session_id"), "is_inner": True}
    inner = objects(record.get("subagent_trajectories"), "sub-agent")
    return [record, *(each for agent in inner for each in _with_sub_agents(agent | about))]


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    agent = record.get("agent") or {}
    draft.rename(first_of(record, "trajectory_id", "session_id"))
    draft.define_tools(agent.get("tool_definitions"))
    draft.about.update(
        written_by=str(agent.get("name") or "") or None,
        session_key=str(first_of(record, "session", "session_id") or "") or None,
        sub_agent="is_inner" in record,
        succeeded=outcome_of(record.get("extra") or {}),
    )
    has_begun = False
    for number, step in enumerate(objects(record["steps"], "step"), 1):
        has_begun = has_begun or step["source"] != "system"
        about = {
            "at": step.get("timestamp"),
            "model": step.get("model_name") or agent.get("model_name"),
            PLACE: f"step {number}",
            INHERITED: step.get("is_copied_context"),
        }
        yield from (about | message for message in _messages(step, has_begun))


def _messages(step: Json, has_begun: bool) -> Iterator[Json]:
    calls = objects(step.get("tool_calls"), "tool call")
    results = objects((step.get("observation") or {}).get("results"), "result")
    metrics = {} if step.get("is_copied_context") else step.get("metrics") or {}
    message = {
        "role": "assistant" if step["source"] == "agent" else step["source"],
        "content": step.get("message"),
        "reasoning": step.get("reasoning_content"),
        "tool_calls": calls,
        "usage": (metrics.get("extra") or {}) | {"prompt_tokens": 0} | metrics,
    }
    is_event = step["source"] == "system" and has_begun  # and so no part of the prompt
    if is_event and "context_management" in (step.get("extra") or {}):
        yield message | {"role": "summary", "content": [each.get("content") for each in results]}
        return
    yield message | {LEFT_OUT: is_event and NOTICES}
    # A terminal's screen answers all of a step's calls, and names none.
    first = calls[0].get("tool_call_id") if calls and len(results) == 1 else None
    for result in results:
        call_id = result.get("source_call_id") or first
        yield {"role": "tool", "content": result.get("content"), "call_id": call_id}


FORMAT = Format(
    "ATIF trajectory",
    lambda record: str(record.get("schema_version")).startswith("ATIF"),
    _read,
    prepare=_with_sub_agents,
)
