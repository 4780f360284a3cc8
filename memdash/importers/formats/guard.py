"""What becomes of anything in a message that no reader knows.

Most such things are counted in the receipt. One that looks like a tool call, a result or a count
of tokens refuses the file, because scores and bills made without it would be wrong.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from memdash.conversation.receipt import Notes, quoted
from memdash.conversation.values import field_name
from memdash.core import MemdashError, Turn

WAY_IN = "Convert the log to ATIF or to OpenAI messages: see docs/agent-logs.md."
CALL, RESULT, USAGE = "a tool call", "a tool's result", "a count of tokens"

_CALL_WORDS = {"tool", "function", "call", "calls", "invocation", "invocations"}
_RESULT_WORDS = {"result", "results", "response", "responses", "output", "outputs"}
_ARGUMENTS = {"arguments", "args", "parameters", "params", "input"}
_COUNTS = {"input_tokens", "output_tokens", "prompt_tokens", "completion_tokens", "tokens_in"}
_CALL_AS_TEXT = re.compile(r"^(?:<tool_call>|<function[=_]|Action Input:)", re.MULTILINE)
_DEPTH = 4


class NotUnderstoodError(MemdashError):
    """The file holds calls, results or usage that would be lost. None of it may be used."""


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Put `place`, such as "message 3", before any refusal that the block raises."""
    try:
        yield
    except NotUnderstoodError as error:
        raise NotUnderstoodError(f"{place}: {error}") from None


def refuse(what: str, like: str, notes: Notes) -> None:
    if notes.strict:
        raise NotUnderstoodError(
            f"{what} looks like {like}, in a shape that memdash does not understand. "
            f"Without it the scores and the bill would be wrong. {WAY_IN}"
        )


def unknown_part(part: Mapping[str, Any], notes: Notes) -> None:
    """Account for a part of a message, or a record among messages, that nothing has read."""
    kind = str(part.get("type") or "")
    words = {word for name in (kind, *part) for word in _words(name)}
    if words & {*_RESULT_WORDS, "observation", "stdout"}:
        refuse(f"the part {shape(part)}", RESULT, notes)
    elif words & {*_CALL_WORDS, "action", "command"} or _holds_call(part):
        refuse(f"the part {shape(part)}", CALL, notes)
    elif _holds_usage(kind, part):
        refuse(f"the part {shape(part)}", USAGE, notes)
    notes.leave_out("parts that were not understood")
    notes.warn(f"Parts like {shape(part)} were not understood, and were left out.")


def unread_fields(
    fields: Mapping[str, Any], notes: Notes, *, has_calls: bool = False, has_usage: bool = False
) -> None:
    """Refuse a message whose unread fields hold what its reader found nowhere else in it."""
    for name, value in fields.items():
        if not value:
            continue
        words, nested = _words(name), isinstance(value, dict | list)
        is_tools = nested and words & _CALL_WORDS
        is_action = name == "action" and "thought" in fields
        if (is_tools and words & _RESULT_WORDS) or words & {"observation", "observations"}:
            like = RESULT
        elif not has_calls and (is_tools or is_action or _holds_call(value)):
            like = CALL
        elif not has_usage and _holds_usage("", {name: value}):
            like = USAGE
        else:
            continue
        refuse(f"the field {quoted(name)} {shape(value)}".rstrip(), like, notes)


def check_pairs(turns: Sequence[Turn], notes: Notes) -> None:
    """Warn of results with no calls, or the reverse: a log may write either as plain text."""
    results = sum(turn.role == "tool" for turn in turns)
    calling = sum(bool(turn.calls) for turn in turns)
    replies = (turn.text for turn in turns if turn.role == "assistant")
    if not calling and (results or any(map(_CALL_AS_TEXT.search, replies))):
        notes.warn(f"A conversation's calls are missing or plain text, and make no tests. {WAY_IN}")
    elif calling > 2 and not results:
        notes.warn("A conversation has tool calls but none of their results.")


def shape(value: object) -> str:
    """An object's type and field names, such as `{"type": "step", "id", "args"}`, and no data."""
    if isinstance(value, list):
        return f"[{shape(value[0]) if value else ''}]"
    if not isinstance(value, dict):
        return ""
    names = [f'"type": {quoted(v, 40)}' if k == "type" else quoted(k, 40) for k, v in value.items()]
    return "{" + ", ".join(names[:8]) + (", …}" if names[8:] else "}")


def _words(name: object) -> set[str]:
    return set(field_name(str(name)).replace(".", "_").split("_"))


def _objects(value: object, name: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    """The objects in a value, each with the name of the field that holds it."""
    if isinstance(value, dict) and depth:
        fields = {field_name(str(key)): item for key, item in value.items() if item is not None}
        yield name, fields
        for key, item in fields.items():
            yield from _objects(item, key, depth - 1)
    elif isinstance(value, list):
        for item in value:
            yield from _objects(item, name, depth)


def _holds_call(value: object) -> bool:
    return any(
        fields.keys() & {"name", "tool", "tool_name", "function", "function_name"}
        and fields.keys() & _ARGUMENTS
        and "description" not in fields  # which a tool's definition has
        for _, fields in _objects(value)
    )


def _holds_usage(kind: str, value: object) -> bool:
    for name, fields in _objects(value, kind):
        counts = {key for key, item in fields.items() if type(item) is int and item > 0}
        if counts & _COUNTS or (len(counts) > 1 and _words(name) & {"usage", "tokens"}):
            return True
    return False
