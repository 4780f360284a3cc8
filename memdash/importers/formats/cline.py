"""Cline's api_conversation_history.json: Anthropic's messages, in which a call may be XML in the
reply's text, and its result a part of the user's next message."""

import re
from collections.abc import Iterator
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.content import is_call, is_result, kind_of, result_text
from memdash.importers.formats.interface import Format, Json, as_list, first_of, objects
from memdash.importers.formats.usage import count, with_cache_inside

_CALL = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>\s*(<.*?)</\1>", re.DOTALL | re.MULTILINE)
_ARGUMENT = re.compile(r"<(\w+)>\n?(.*?)\n?</\1>", re.DOTALL)
_RESULT = re.compile(r"\[\w+(?:[^\]\n]*| for '.*?)\] Result:", re.DOTALL)
_INJECTED = re.compile(
    r"\s*(?:<environment_details>|# (?:TODO LIST|Todo List|task_progress)|\[ERROR\] You did not)"
)
_TYPED = re.compile(r"<(task|feedback|answer|user_message)>\s*(.*?)\s*</\1>", re.DOTALL)
_REPLY = re.compile(r"(?:^|:\n)<(feedback|answer|user_message)>\s*(.*?)\s*</\1>\s*\Z", re.DOTALL)


def _is_clines(message: Json) -> bool:
    blocks = (block for block in as_list(message.get("content")) if kind_of(block) == "text")
    return "role" in message and any(
        str(block.get("text")).startswith("<environment_details>") for block in blocks
    )


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    calls, notes = list[Json](), draft.notes
    for message in objects(record["messages"]):
        blocks = _blocks(message["content"])
        about = {"role": message["role"], "at": message.get("ts")}
        if message["role"] == "assistant":
            blocks = [each for block in blocks for each in _with_calls(block)]
            calls = list(filter(is_call, blocks))
            tokens = (message.get("metrics") or {}).get("tokens")
            prompt, cached, output = (count(tokens, k) for k in ("prompt", "cached", "completion"))
            if cached:
                notes.warn("Cline counts cache reads and writes together. All were taken as reads.")
            about["usage"] = with_cache_inside(prompt, cached, 0, output)
            about["model"] = (message.get("modelInfo") or {}).get("modelId")
            yield about | {"content": blocks}
        elif blocks := _with_results(blocks, calls, notes):
            yield about | {"content": blocks}


def _blocks(content: Any) -> list[Json]:
    return [{"type": "text", "text": b} if isinstance(b, str) else b for b in as_list(content)]


def _with_calls(block: Json) -> Iterator[Json]:
    if kind_of(block) != "text" or not block.get("text"):
        # Its results name a call by its "id", though it may have a "call_id" too.
        yield block | {"call_id": block.get("id")} if is_call(block) else block
        return
    yield block | {"text": _CALL.sub("", block["text"])}
    for name, arguments in _CALL.findall(block["text"]):
        yield {"type": "tool_use", "name": name, "input": dict(_ARGUMENT.findall(arguments))}


def _with_results(blocks: list[Json], calls: list[Json], notes: Notes) -> list[Any]:
    """A result runs from its heading to the next. What the user typed may stand at its end."""
    results: list[Json] = []
    typed: list[Any] = []
    for block in blocks:
        text = block.get("text") or "" if kind_of(block) == "text" else ""
        if _INJECTED.match(text):
            notes.leave_out("details of the editor, and reminders")
        elif is_result(block):
            results.append(block | {"content": [*as_list(block.get("content"))]})
        elif heading := _RESULT.match(text):
            call = calls[len(results)] if len(results) < len(calls) else {}
            name = call.get("name") or re.split(r"\W", text)[1]
            result = {"type": "tool_result", "name": name, "id": first_of(call, "id")}
            results.append(result | {"content": [text[heading.end() :]]})
        elif results and not text.startswith("[TASK RESUMPTION]"):
            results[-1]["content"].append(block)
        else:
            typed.append(_TYPED.sub(r"\2", text) if text else block)
    for result in results:
        text = result_text(_blocks(result["content"]), notes).strip()
        typed += (said for _, said in _REPLY.findall(text))
        result["content"] = _REPLY.sub("", text)
    return results + typed


FORMAT = Format("Cline task", _is_clines, _read, writer="cline", lists=("messages",))
