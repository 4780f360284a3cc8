"""Messages that differ from OpenAI's only in their parts, which `content` reads in any message.

Each is told by its parts, so that the receipt and the advice can name the right API.
"""

from collections.abc import Callable
from dataclasses import replace

from memdash.importers.formats import openai
from memdash.importers.formats.content import kind_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, holds


def _dialect(name: str, writer: str, field: str, is_own: Callable[[Json], object]) -> Format:
    """The format of requests that have this `field`, or a part for which `is_own` holds."""

    def has_own_part(message: Json) -> bool:
        parts = as_list(first_of(message, "parts", "content"))
        return any(isinstance(part, dict) and is_own(part) for part in (message, *parts))

    def recognises(record: Json) -> bool:
        record = openai.unwrapped(record)
        own = field in record or holds(record, has_own_part, *openai.LIST_KEYS)
        return own and openai.FORMAT.recognises(record)

    return replace(openai.FORMAT, name=name, recognises=recognises, writer=writer)


RESPONSES = _dialect(
    "OpenAI messages",
    "openai-responses",
    "input",
    lambda part: "call_id" in part or kind_of(part).endswith("put_text"),
)
BEDROCK = _dialect(
    "Bedrock messages", "bedrock", "modelId", lambda part: part.keys() & {"toolUse", "toolResult"}
)
VERCEL = _dialect(
    "Vercel AI SDK messages",
    "vercel-ai",
    "toolInvocations",
    lambda part: kind_of(part).startswith(("step-start", "tool-", "dynamic-tool")),
)
ANTHROPIC = _dialect(
    "Anthropic messages",
    "anthropic",
    "system",
    lambda part: kind_of(part) in ("tool_use", "tool_result", "thinking", "redacted_thinking"),
)
