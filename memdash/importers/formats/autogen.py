"""AutoGen: a TaskResult, a saved team or agent, or version 0.2's ChatResult."""

import re
from collections.abc import Iterator

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft
from memdash.importers.formats.content import REASONING, text_of
from memdash.importers.formats.interface import Format, Json, holds, objects

_TERMINATE = re.compile(r"(?<!\S)TERMINATE\.?\Z")
_LISTS = ("messages", "chat_history", "agent_states", "llm_context")
_USER_NAMES = ("user", "user_proxy", "userproxy", "user_proxy_agent")


def _recognises(record: Json) -> bool:
    is_message = "source" in record and str(record.get("type")).endswith(("Message", "Event"))
    is_result = "chat_history" in record and holds(record, lambda m: "role" in m, "chat_history")
    return is_message or is_result or "agent_states" in record or "llm_context" in record


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    mapped = _legacy if "chat_history" in record else _messages
    thread = objects(record["chat_history"] if "chat_history" in record else _thread(record))
    return (each for message in thread for each in mapped(message, draft.notes))


def _thread(record: Json) -> object:
    if "agent_states" not in record:
        return record.get("llm_context", record)["messages"]
    # Every agent keeps a partial copy; only the manager has the whole thread.
    for state in record["agent_states"].values():
        if "message_thread" in state:
            return state["message_thread"]
    raise MemdashError('the team\'s state has no "message_thread". Save its TaskResult instead.')


def _messages(message: Json, notes: Notes) -> Iterator[Json]:
    kind, content = message["type"], message.get("content")
    about = {"at": message.get("created_at"), "usage": message.get("models_usage")}
    if kind in ("ToolCallExecutionEvent", "FunctionExecutionResultMessage"):
        yield from (about | result | {"role": "tool"} for result in message["content"])
    elif kind in ("ToolCallRequestEvent", "AssistantMessage") and isinstance(content, list):
        yield about | _said(message.get("source") or "assistant", "", notes, content)
    elif kind == "ToolCallSummaryMessage":
        notes.leave_out("repeats of tool results")
    elif kind.endswith("Event") or kind == "StopMessage":
        notes.leave_out(REASONING if kind == "ThoughtEvent" else "control events")
    elif kind == "SystemMessage":
        yield {"role": "system", "content": content}
    else:
        structured = kind.startswith("StructuredMessage")
        yield about | _said(message["source"], [[content]] if structured else content, notes)


def _legacy(message: Json, notes: Notes) -> Iterator[Json]:
    if message["role"] in ("tool", "function", "system"):
        results = message.get("tool_responses") or [message]
        yield from ({"role": "tool"} | each | {"name": None} for each in results)
    else:
        # Roles here are as one agent sees them, so the human is often "assistant".
        calls = [*filter(None, (*(message.get("tool_calls") or []), message.get("function_call")))]
        yield _said(message.get("name") or message["role"], message.get("content"), notes, calls)


def _said(speaker: str, content: object, notes: Notes, calls: list[Json] | None = None) -> Json:
    role = "user" if speaker.lower() in _USER_NAMES and not calls else "assistant"
    text = _TERMINATE.sub("", text_of(content, notes).strip())
    return {"role": role, "name": speaker, "content": text, "tool_calls": calls}


FORMAT = Format("AutoGen", _recognises, _read, writer="autogen", lists=_LISTS)
