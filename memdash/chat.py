"""A request as OpenAI chat messages: what a `Filter` is given, and what a model is sent."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from memdash.core import Message, Snippet, Turn

Chat = dict[str, Any]


def chat_message(turn: Turn) -> Chat:
    """A turn of a `Dialogue`, which has a role and whose calls have ids."""
    if turn.role == "tool":
        return {"role": "tool", "tool_call_id": turn.call_id, "content": turn.text}
    if not turn.calls:
        return {"role": turn.role, "content": turn.body}
    calls = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for c in turn.calls
    ]
    return {"role": "assistant", "content": turn.text or None, "tool_calls": calls}


def chat_messages(lines: Iterable[Snippet], system: str | None = None) -> list[Chat]:
    """Lines of recalled text that stand together become one message of the user's."""
    messages = [{"role": "system", "content": system}] if system else []
    for is_turn, run in groupby(lines, lambda line: isinstance(line, Message)):
        if is_turn:
            messages += (chat_message(line.turn) for line in run if isinstance(line, Message))
        else:
            messages.append({"role": "user", "content": "\n".join(line.text for line in run)})
    return messages
