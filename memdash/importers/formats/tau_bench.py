"""The results of tau-bench and tau2-bench: runs of an agent with a simulated user, each graded."""

from collections.abc import Iterator

from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, objects
from memdash.importers.outcomes import outcome_of


def _runs(record: Json) -> Json | list[Json]:
    match record:
        case {"simulations": list(runs), "info": info}:
            return [run | {"setup": info} for run in objects(runs, "run")]
    return record


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    # A run's "info" holds the task's right actions, which the agent never saw.
    draft.rename(f"task {record['task_id']} trial {record.get('trial') or 0}")
    setup = record.get("setup") or {}
    environment = setup.get("environment_info") or {}
    draft.system(record.get("policy") or environment.get("policy") or "")
    draft.define_tools([*(environment.get("tool_defs") or {}).values()])
    draft.about.update(succeeded=outcome_of(record.get("reward_info") or record))
    model = {"model": (setup.get("agent_info") or {}).get("llm")}
    messages = objects(first_of(record, "traj", "messages"))
    # The simulated user has tools of its own, and its usage is no part of the agent's bill.
    for message in (each for whole in messages for each in whole.get("tool_messages") or [whole]):
        role = message["role"]
        if message.get("requestor") == "user" or (role == "user" and message.get("tool_calls")):
            draft.notes.leave_out("the simulated user's own calls and results")
        elif role == "assistant":
            raw = message.get("raw_data") or {}  # the provider's response, with its cached tokens
            usage = raw.get("usage") or message.get("usage")
            yield model | message | {"usage": usage, "raw_data": None}
        else:
            call_id = first_of(message, "tool_call_id", "id") if role == "tool" else None
            yield message | {"tool_call_id": call_id, "usage": None, "raw_data": None}


def _is_tau2(record: Json) -> bool:
    return record.keys() >= {"simulations", "info"} or record.keys() >= {"task_id", "reward_info"}


FORMAT = Format(
    "tau-bench results",
    lambda record: {"traj", "task_id"} <= record.keys(),
    _read,
    writer="openai-chat",
)
TAU2 = Format("tau2-bench results", _is_tau2, _read, writer="openai-chat", prepare=_runs)
