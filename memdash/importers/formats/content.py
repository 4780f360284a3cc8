"""Message content as the model APIs write it: a string, or a list of typed blocks."""

import json
from collections.abc import Sequence
from typing import Any

from memdash.conversation.receipt import MEDIA, Notes
from memdash.core import Call, Usage
from memdash.importers.draft import SUMMARIES, Draft, role_of
from memdash.importers.formats.interface import Json, as_list, first_of

REASONING = "reasoning blocks"

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "audio_transcription", "text-plain")
_DOCUMENT_TYPES = ("document", "search_result", "web_search_result", "web_fetch_result")
_RESULT_ENDINGS = ("tool_result", "tool_call_response", "call_output", "tool-result")
_CALL_ENDINGS = ("tool_use", "_call", "tool_call_chunk", "tool-call")
_ARGUMENT_KEYS = ("arguments", "args", "input", "action", "queries", "code")
_BLOCK_FIELDS = {"source", "encrypted_content", "content", "image_url", "data", "file_data"}


def add_message(
    draft: Draft,
    role: object,
    content: Any,
    speaker: object = None,
    at: object = None,
    *,
    calls: Sequence[Json] = (),
    model: object = None,
    usage: Usage | None = None,
    call_id: object = None,
) -> None:
    """Add a message as one turn, and each tool result in it as a turn of its own.

    `calls` are tool calls in any API's form, for messages that hold them beside their content.
    """
    blocks = as_list(content)
    results = [block for block in blocks if is_result(block)]
    if role_of(role) == "tool" and not results:
        draft.tool_result(result_text(content, draft.notes), speaker, at, call_id)
        return
    rest = [b for b in blocks if not (is_result(b) or is_call(b))]
    made = [call_of(draft, call) for call in calls or filter(is_call, blocks)]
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
        keys = ("content", "response", "result", "output")
        text = result_text(next((block[key] for key in keys if key in block), ""), draft.notes)
        call_id = first_of(block, "tool_use_id", "call_id", "tool_call_id", "toolCallId", "id")
        draft.tool_result(text, first_of(block, "name", "toolName"), at, call_id)


def is_call(block: Any) -> bool:
    return kind_of(block).endswith(_CALL_ENDINGS)


def is_result(block: Any) -> bool:
    return kind_of(block).endswith(_RESULT_ENDINGS)


def call_of(draft: Draft, call: Json) -> Call:
    """A tool call in the form of any API."""
    named = next((call[k] for k in ("function", "custom") if isinstance(call.get(k), dict)), call)
    name = first_of(named, "name", "toolName") or kind_of(call).removesuffix("_call")
    arguments = next((named[key] for key in _ARGUMENT_KEYS if key in named), None)
    return draft.call(name, arguments, first_of(call, "call_id", "toolCallId", "id"))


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
    if not isinstance(block, dict):
        return as_text(block)
    kind = kind_of(block)
    if kind in _TEXT_TYPES or (not kind and "text" in block):
        text = first_of(block, "text", "content", "refusal")
        return as_text(text.get("value") if isinstance(text, dict) else text)
    if kind in _DOCUMENT_TYPES:
        return _document_text(block, notes)
    if "thinking" in kind or "reasoning" in kind:
        notes.leave_out(REASONING)
    elif kind == "compaction":
        notes.leave_out(SUMMARIES)
    else:
        notes.leave_out(MEDIA)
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
