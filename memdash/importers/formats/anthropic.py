"""Anthropic's messages. They differ from OpenAI's only in blocks that `content` reads anyway."""

from dataclasses import replace

from memdash.importers.formats import openai
from memdash.importers.formats.interface import Json, holds

_OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking")


def _has_own_block(message: Json) -> bool:
    blocks = message.get("content")
    return isinstance(blocks, list) and any(
        isinstance(block, dict) and block.get("type") in _OWN_BLOCKS for block in blocks
    )


def _recognises(record: Json) -> bool:
    record = openai.unwrapped(record)
    own = "system" in record or holds(record, _has_own_block, *openai.LIST_KEYS)
    return own and openai.FORMAT.recognises(record)


FORMAT = replace(openai.FORMAT, name="Anthropic messages", recognises=_recognises)
