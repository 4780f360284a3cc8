"""smolagents' messages, which spell a step's calls and their result out as text."""

from collections.abc import Iterator, Sequence

from memdash.conversation.receipt import Notes
from memdash.conversation.values import literal
from memdash.importers.formats.content import text_of
from memdash.importers.formats.interface import Json


def with_calls(messages: Sequence[Json]) -> Iterator[Json]:
    """The messages, with the roles "tool-call" and "tool-response" as calls and results."""
    calls: list[Json] = []
    for number, message in enumerate(messages):
        if message.get("role") == "tool-response":
            # One observation answers all of a step's calls. With none, it reports bad code.
            call_id = calls[0].get("id") if calls else None
            yield message | {"role": "tool" if calls else "user", "tool_call_id": call_id}
            calls = []
        elif listed := _calls(message):
            if not calls:
                yield {"role": "assistant", "tool_calls": (calls := listed)}
        elif message.get("role") == "assistant" and number + 1 < len(messages):
            calls = _calls(messages[number + 1])
            yield message | {"tool_calls": calls} if calls else message
        else:
            yield message


def _calls(message: Json) -> list[Json]:
    if message.get("role") != "tool-call":
        return []
    listed = literal(text_of(message.get("content"), Notes()).removeprefix("Calling tools:"))
    return listed if isinstance(listed, list) else []
