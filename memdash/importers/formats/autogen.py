"""AutoGen: a TaskResult, a saved team or agent, or version 0.2's ChatResult."""

import re
from collections.abc import Sequence

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import Call, MemdashError, Usage
from memdash.importers.draft import Draft
from memdash.importers.formats.content import REASONING, add_message, call_of, text_of
from memdash.importers.formats.interface import Format, Json, gather_messages, holds, objects
from memdash.importers.formats.usage import usage_of

_TERMINATE = re.compile(r"(?<!\S)TERMINATE\.?\Z")
_USER_NAMES = ("user", "user_proxy", "userproxy", "user_proxy_agent")


def _is_message(record: Json) -> bool:
    return "source" in record and str(record.get("type")).endswith(("Message", "Event"))


def _recognises(record: Json) -> bool:
    states = "agent_states" in record or "llm_context" in record
    chat_result = "chat_history" in record and holds(record, lambda m: "role" in m, "chat_history")
    return states or chat_result or holds(record, _is_message, "messages")


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(name, notes)
    if "chat_history" in record:
        for message in objects(record["chat_history"]):
            _add_legacy(draft, message)
    else:
        for message in objects(_thread(record)):
            _add(draft, message)
    return draft.scenario()


def _thread(record: Json) -> object:
    if "agent_states" not in record:
        return record.get("llm_context", record)["messages"]
    # Every agent keeps a partial copy; only the manager has the whole thread.
    for state in record["agent_states"].values():
        if "message_thread" in state:
            return state["message_thread"]
    raise MemdashError('the team\'s state has no "message_thread". Save its TaskResult instead.')


def _add(draft: Draft, message: Json) -> None:
    kind, content, at = message["type"], message.get("content"), message.get("created_at")
    usage = usage_of(message.get("models_usage"))
    if kind in ("ToolCallExecutionEvent", "FunctionExecutionResultMessage"):
        for result in message["content"]:
            tool, call_id = result.get("name"), result.get("call_id")
            add_message(draft, "tool", result["content"], tool, at, call_id=call_id)
    elif kind in ("ToolCallRequestEvent", "AssistantMessage") and isinstance(content, list):
        calls = [call_of(draft, call) for call in objects(content, "tool call")]
        _say(draft, message.get("source") or "assistant", "", at, calls, usage)
    elif kind == "ToolCallSummaryMessage":
        draft.notes.leave_out("repeats of tool results")
    elif kind.endswith("Event") or kind == "StopMessage":
        draft.notes.leave_out(REASONING if kind == "ThoughtEvent" else "control events")
    elif kind == "SystemMessage":
        draft.say("system", text_of(content, draft.notes))
    else:
        structured = kind.startswith("StructuredMessage")
        _say(draft, message["source"], [[content]] if structured else content, at, usage=usage)


def _add_legacy(draft: Draft, message: Json) -> None:
    made = (*(message.get("tool_calls") or []), message.get("function_call"))
    calls = [call_of(draft, call) for call in made if call]
    if message["role"] in ("tool", "function"):
        for result in message.get("tool_responses") or [message]:
            add_message(draft, "tool", result.get("content"), call_id=result.get("tool_call_id"))
    elif message["role"] == "system":
        draft.say("system", text_of(message.get("content"), draft.notes))
    else:
        # Roles here are as one agent sees them, so the human is often "assistant".
        _say(draft, message.get("name") or message["role"], message.get("content"), None, calls)


def _say(
    draft: Draft,
    speaker: str,
    content: object,
    at: object,
    calls: Sequence[Call] = (),
    usage: Usage | None = None,
) -> None:
    text = _TERMINATE.sub("", text_of(content, draft.notes).strip())
    role = "user" if speaker.lower() in _USER_NAMES and not calls else "assistant"
    draft.say(role, text, speaker, at, calls=calls, usage=usage)


FORMAT = Format(
    "AutoGen",
    _recognises,
    _read,
    gather_messages("messages", "chat_history", "agent_states", "llm_context"),
    writer="autogen",
)
