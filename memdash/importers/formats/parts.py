"""Gemini's, Bedrock's and the Vercel AI SDK's parts of a message, as the blocks of `content`."""

import json
from typing import Any

from memdash.conversation.values import field_name
from memdash.importers.formats.interface import Json, as_list, first_of

_MEDIA = {"inline_data", "file_data", "image", "video", "audio", "document"}


def typed(part: Any) -> Any:
    """The part as a block with a "type". One that no form here explains is returned as it is."""
    if not isinstance(part, dict) or "content_type" in part:
        return part
    if "type" not in part:
        return _by_field(part)
    if isinstance(call := part.get("toolInvocation"), dict):  # the AI SDK before version 5
        return _vercel_call(call)
    if "state" in part and "toolCallId" in part:
        return _vercel_call({"toolName": str(part["type"]).removeprefix("tool-")} | part)
    match part:
        case {"type": "tool-result", "output": {"type": _, "value": value}}:
            return part | {"output": value}
    return part


def _vercel_call(call: Json) -> Json:
    """One part holds a call and, once the tool has run, its result."""
    block = {"type": "tool_use", "name": call.get("toolName"), "id": call.get("toolCallId")}
    block["input"] = first_of(call, "input", "args", "rawInput")
    if str(call.get("state")).startswith(("output", "result")):
        values = (call.get(key) for key in ("output", "result", "errorText"))
        block["output"] = next((value for value in values if value is not None), "")
    return block


def _by_field(part: Json) -> Any:
    """Gemini and Bedrock tell a part's kind by which of its fields is filled."""
    fields = {field_name(str(key)): value for key, value in part.items() if value is not None}
    match fields:
        case {"function_call": dict(call)}:
            return call | {"type": "tool_use"}
        case {"function_response": dict(result)}:
            return result | {"type": "tool_result"}
        case {"executable_code": dict(code)}:
            return {"type": "tool_use", "name": "code_execution", "input": code}
        case {"code_execution_result": dict(ran)}:
            return {"type": "tool_result", "name": "code_execution", "content": ran.get("output")}
        case {"tool_use": dict(call)}:
            return call | {"type": "tool_use", "id": first_of(call, "toolUseId", "tool_use_id")}
        case {"tool_result": dict(result)}:
            content = [_in_result(each) for each in as_list(result.get("content"))]
            call_id = first_of(result, "toolUseId", "tool_use_id")
            return {"type": "tool_result", "id": call_id, "content": content}
        case {"thought": True} | {"reasoning_content": _}:
            return {"type": "thinking"}
        case {"text": text} | {"guard_content": {"text": {"text": text}}}:
            return {"type": "text", "text": text}
        case {"citations_content": {"content": cited}}:
            return {"type": "document", "content": cited}
        case {"cache_point": _} | {"thought_signature": _}:
            return {"type": "text", "text": ""}
    return {"type": "input_file", "data": None} if fields.keys() & _MEDIA else part


def _in_result(part: Any) -> Any:
    if isinstance(part, dict) and "json" in part:
        return {"type": "text", "text": json.dumps(part["json"], ensure_ascii=False)}
    return typed(part)
