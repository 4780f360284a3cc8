"""The results of tau-bench and tau2-bench: runs of an agent with a simulated user, each graded."""

from collections.abc import Iterable, Iterator

from memdash.conversation.receipt import Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, objects
from memdash.importers.formats.messages import add_messages
from memdash.importers.outcomes import outcome_of
from memdash.importers.syntax.record import Record


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    for record in records:
        match record.value:
            case {"simulations": list(runs), "info": info}:
                for number, run in enumerate(objects(runs, "run"), 1):
                    yield record._replace(value=run | {"setup": info}, place=f"run {number}")
            case _:
                yield record


def _read(record: Json, draft: Draft) -> None:
    # A run's "info" holds the task's right actions, which the agent never saw.
    draft.rename(f"task {record['task_id']} trial {record.get('trial') or 0}")
    setup = record.get("setup") or {}
    environment = setup.get("environment_info") or {}
    draft.system(record.get("policy") or environment.get("policy") or "")
    draft.define_tools([*(environment.get("tool_defs") or {}).values()])
    messages = _seen_by_agent(objects(first_of(record, "traj", "messages")), draft.notes)
    add_messages(draft, messages, (setup.get("agent_info") or {}).get("llm"))
    draft.about.update(succeeded=outcome_of(record.get("reward_info") or record))


def _seen_by_agent(messages: list[Json], notes: Notes) -> Iterator[Json]:
    """The simulated user has tools of its own, and its usage is no part of the agent's bill."""
    for message in (each for whole in messages for each in whole.get("tool_messages") or [whole]):
        role = message["role"]
        if message.get("requestor") == "user" or (role == "user" and message.get("tool_calls")):
            notes.leave_out("the simulated user's own calls and results")
        elif role == "assistant":
            raw = message.get("raw_data") or {}  # the provider's response, with its cached tokens
            yield message | {"usage": raw.get("usage") or message.get("usage"), "raw_data": None}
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
TAU2 = Format("tau2-bench results", _is_tau2, _read, _gather, writer="openai-chat")
