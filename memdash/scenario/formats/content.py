"""Message content as the model APIs write it: a string, or a list of typed blocks."""

import json
from typing import Any

from memdash.scenario.draft import Draft, role_of
from memdash.scenario.formats.interface import first_of
from memdash.scenario.receipt import Notes

REASONING = "reasoning blocks"
TOOL_CALLS = "tool calls"
MEDIA = "images, audio and files"

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "audio_transcription")
_RESULT_ENDINGS = ("tool_result", "tool_call_response", "call_output")
_CALL_ENDINGS = ("tool_use", "_call", "tool_call_chunk")


def add_message(
    draft: Draft, role: object, content: Any, speaker: object = None, at: object = None
) -> None:
    """Add a message's tool results, each as a turn of its own, and then its visible text."""
    blocks = content if isinstance(content, list) else [content]
    if role_of(role) == "tool" and not any(map(_is_block, blocks)):
        blocks = [_as_text(content)]
    results = [block for block in blocks if _kind(block).endswith(_RESULT_ENDINGS)]
    for block in results:
        result = next(
            (block[k] for k in ("content", "response", "result", "output") if k in block), ""
        )
        add_message(draft, "tool", result, block.get("name"), at)
    rest = [block for block in blocks if not _kind(block).endswith(_RESULT_ENDINGS)]
    text = text_of(rest, draft.notes)
    # A message of blocks that are all accounted for is not also counted as empty.
    if text or (not results and not any(map(_kind, rest))):
        draft.say(role, text, speaker, at)


def text_of(content: Any, notes: Notes) -> str:
    text = ""
    for block in content if isinstance(content, list) else [content]:
        piece = _visible(block, notes)
        # Blocks are paragraphs, unless a citation split one sentence into several.
        runs_on = not (text and piece) or text[-1].isspace() or piece[0] in " \n.,;:"
        text += piece if runs_on else f"\n{piece}"
    return text


def _visible(block: Any, notes: Notes) -> str:
    if not isinstance(block, dict):
        return _as_text(block)
    kind = _kind(block)
    if kind in _TEXT_TYPES or (not kind and "text" in block):
        text = first_of(block, "text", "content", "refusal")
        return _as_text(text.get("value") if isinstance(text, dict) else text)
    if "thinking" in kind or "reasoning" in kind:
        notes.leave_out(REASONING)
    else:
        notes.leave_out(TOOL_CALLS if kind.endswith(_CALL_ENDINGS) else MEDIA)
    return ""


def _kind(block: Any) -> str:
    return str(first_of(block, "type", "content_type") or "") if isinstance(block, dict) else ""


def _is_block(value: Any) -> bool:
    kind = _kind(value)
    return kind in _TEXT_TYPES or "image" in kind or kind.endswith(_RESULT_ENDINGS)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)
