"""Message content as the model APIs write it: a string, or a list of typed blocks."""

import json
import re
from collections.abc import Sequence
from typing import Any

from memdash.conversation.receipt import MEDIA, Notes
from memdash.core import Call
from memdash.importers.draft import SUMMARIES, Draft, role_of
from memdash.importers.formats import guard
from memdash.importers.formats.interface import Json, as_list, first_of
from memdash.importers.formats.parts import typed

REASONING = "reasoning blocks"
BOOKKEEPING = "parts that no model reads, such as sources and approvals"

_TIME_KEYS = ("at", "timestamp", "created_at", "createdAt", "time", "date")
_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "audio_transcription", "text-plain")
_DOCUMENT_TYPES = ("document", "search_result", "web_search_result", "web_fetch_result")
_RESULT_ENDINGS = ("tool_result", "tool_call_response", "call_output", "tool-result")
_CALL_ENDINGS = ("tool_use", "_call", "tool_call_chunk", "tool-call")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "action", "queries", "code")
_RESULT_KEYS = ("content", "response", "result", "output", "tools")
_NAMING_KEYS = {"type", "id", "name", "status", "is_error", "cache_control", "index", "function"}
_MEDIA = re.compile(r"image|audio|video|(?<![a-z])file|^(?:blob|uri|binary|media)$|asset_pointer")
_UNREAD = re.compile(
    r"source|data-|step-|.*approval|mcp_list_tools|item_reference|container_upload|token_budget"
)
_BLOCK_FIELDS = {"source", "encrypted_content", "content", "image_url", "data", "file_data"}


def add_turns(draft: Draft, message: Json, content: Any, calls: Sequence[Json] = ()) -> None:
    """Add a message's content as one turn, and each tool result in it as a turn of its own.

    `calls` are tool calls in any API's form, for messages that hold them beside their content.
    """
    role, speaker, at = message["role"], message.get("name"), first_of(message, *_TIME_KEYS)
    model, usage = message["model"], message["usage"]
    blocks = [typed(block) for block in as_list(content)]
    results = [block for block in blocks if is_result(block)]
    if role_of(role) == "tool" and not results:
        call_id = first_of(message, "tool_call_id", "toolCallId", "call_id")
        draft.tool_result(result_text(content, draft.notes), speaker, at, call_id)
        return
    rest = [b for b in blocks if not (is_result(b) or is_call(b))]
    calls = calls or [block for block in blocks if is_call(block)]
    made = [call_of(draft, call) for call in calls]
    # Some logs keep a result inside its call.
    results += (
        {"id": each.id, "name": each.name, "output": output}
        for call, each in zip(calls, made, strict=True)
        if (output := call.get("output", call.get("result"))) is not None
        and kind_of(call) != "image_generation_call"
    )
    text = text_of(rest, draft.notes)
    # An agent's results come from tools that the provider ran for this reply's own calls.
    results_first = role_of(role) != "assistant"
    if results_first:
        _add_results(draft, results, at)
    # A message of blocks that are all accounted for is not also counted as empty.
    if text or made or usage or not any(map(kind_of, blocks)):
        draft.say(role, text, speaker, at, calls=made, model=model, usage=usage)
    if not results_first:
        _add_results(draft, results, at)


def _add_results(draft: Draft, blocks: list[Json], at: object) -> None:
    for block in blocks:
        text = result_text(_payload(block, _RESULT_KEYS, guard.RESULT, draft.notes), draft.notes)
        call_id = first_of(block, "tool_use_id", "call_id", "tool_call_id", "toolCallId", "id")
        draft.tool_result(text, first_of(block, "name", "toolName"), at, call_id)


def is_call(block: Any) -> bool:
    return kind_of(block).endswith(_CALL_ENDINGS)


def is_result(block: Any) -> bool:
    return kind_of(block).endswith(_RESULT_ENDINGS)


def call_of(draft: Draft, call: Json) -> Call:
    """A tool call in the form of any API."""
    named = next((call[k] for k in ("function", "custom") if isinstance(call.get(k), dict)), call)
    name = first_of(named, "name", "toolName", "tool_name", "function_name", "function")
    call_id = first_of(call, "call_id", "toolCallId", "tool_call_id", "id")
    if not name and kind_of(call).endswith("_call") and kind_of(call) != "tool_call":
        # A provider's own tool, such as "web_search_call", has fields of its own.
        name = kind_of(call).removesuffix("_call")
        return draft.call(name, first_of(call, *_ARGUMENT_KEYS, "operation"), call_id)
    if not name:
        guard.refuse(f"the part {guard.shape(call)}", guard.CALL, draft.notes)
    return draft.call(name, _payload(named, _ARGUMENT_KEYS, guard.CALL, draft.notes), call_id)


def _payload(block: Json, keys: Sequence[str], like: str, notes: Notes) -> Any:
    """A call's arguments or a result's value. With none, no unknown field may be holding it."""
    for key in keys:
        if key in block:
            return block[key]
    others = block.keys() - _NAMING_KEYS
    if any(block[key] and not key.lower().endswith(("id", "name")) for key in others):
        guard.refuse(f"the part {guard.shape(block)}", like, notes)
    return None


def result_text(result: Any, notes: Notes) -> str:
    """What a tool returned: the text of its blocks, or else its value as JSON."""
    blocks = as_list(result)
    if not any(map(_is_block, blocks)):
        return as_text(result)
    return text_of([b if _is_block(b) else as_text(b) for b in blocks], notes)


def text_of(content: Any, notes: Notes) -> str:
    text = ""
    for block in as_list(content):
        piece = _visible(block, notes)
        # Blocks are paragraphs, unless a citation split one sentence into several.
        runs_on = not (text and piece) or text[-1].isspace() or piece[0] in " \n.,;:"
        text += piece if runs_on else f"\n{piece}"
    return text


def _visible(block: Any, notes: Notes) -> str:
    if not isinstance(block := typed(block), dict):
        return as_text(block)
    kind = kind_of(block)
    if kind in _TEXT_TYPES:
        text = first_of(block, "text", "content", "refusal")
        return as_text(text.get("value", text) if isinstance(text, dict) else text)
    if kind in _DOCUMENT_TYPES:
        return _document_text(block, notes)
    if "thinking" in kind or "reasoning" in kind.lower():
        notes.leave_out(REASONING)
    elif kind == "compaction":
        notes.leave_out(SUMMARIES)
    elif _UNREAD.match(kind):
        notes.leave_out(BOOKKEEPING)
    elif _MEDIA.search(kind) and not re.search("tool|call|result", kind):
        notes.leave_out(MEDIA)
    elif block:
        guard.unknown_part(block, notes)
    return ""


def _document_text(block: Json, notes: Notes) -> str:
    """A document or search result: its title, address and text, but nothing that is encoded."""
    source, body = block.get("source"), block.get("content")
    if isinstance(source, dict):
        if source.get("type") not in ("text", "content"):
            notes.leave_out(MEDIA)
            return ""
        body, source = first_of(source, "data", "content"), None
    pieces = (block.get("title"), source or block.get("url"), block.get("context"))
    return "\n".join(filter(None, (*map(as_text, pieces), text_of(body, notes))))


def kind_of(block: Any) -> str:
    if not isinstance(block, dict):
        return ""
    return str(block.get("type") or block.get("content_type") or "")


def _is_block(value: Any) -> bool:
    """Whether it is a content block. A tool's own data may have a "type" too, so more is asked."""
    kind = kind_of(value)
    if kind in _TEXT_TYPES:
        return "text" in value or "content" in value
    if kind in _DOCUMENT_TYPES or "image" in kind or kind in ("input_file", "audio"):
        return bool(value.keys() & _BLOCK_FIELDS) and "id" not in value
    return False


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)
