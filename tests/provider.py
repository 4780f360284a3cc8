"""A local server with the three chat APIs. It plays a scripted agent, and gives a 400 for any
request that its provider would refuse. It shares no code with memdash."""

import hashlib
import json
from contextlib import contextmanager
from itertools import pairwise

from tests.llm.fake import failure, serve_fake

SYSTEM = "You look after a warehouse. Be brief."
TASKS = ("Audit the crates, starting with CR-1000.", "Thanks. Now go on from where you stopped.")
# The crates that each reply looks up. One with none answers the user.
SCRIPT = [[0], [1, 2], [3], [4], [5], [], [6], [1], [7, 8], [9], [0], []]
MARKS = ("cache_control", "prompt_cache_breakpoint")


def look_up(crate: str) -> str:
    """Describes a crate."""
    number = int(crate.removeprefix("CR-"))
    shelves = " ".join(f"Shelf {number}-{row} holds {row * 7} bolts." for row in range(16))
    return f"Crate {crate} is sealed. {shelves} Next are CR-{number + 1} and CR-{number + 2}."


class RefusedError(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise RefusedError(problem)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content):
    return "\n".join(each["text"] for each in blocks(content) if "text" in each)


def marks_in(value):
    if isinstance(value, list):
        return [mark for each in value for mark in marks_in(each)]
    if not isinstance(value, dict):
        return []
    return [*(name for name in MARKS if value.get(name)), *marks_in(list(value.values()))]


def said(body):
    """A request of any API as (role, text) and (kind, id, text), without its system prompt."""
    found = []
    for item in body.get("messages") or body["input"]:
        role, kind = item.get("role"), item.get("type")
        if role == "tool" or kind == "function_call_output":
            text = text_of(item.get("content") or item.get("output"))
            found.append(("result", item.get("tool_call_id") or item["call_id"], text))
        elif kind == "function_call":
            found.append(("call", item["call_id"], json.loads(item["arguments"])))
        elif role in ("user", "assistant"):
            for block in blocks(item.get("content")):
                if block["type"] == "tool_use":
                    found.append(("call", block["id"], block["input"]))
                elif block["type"] == "tool_result":
                    found.append(("result", block["tool_use_id"], text_of(block["content"])))
                elif block.get("text"):
                    found.append((role, block["text"]))
            for call in item.get("tool_calls") or ():
                found.append(("call", call["id"], json.loads(call["function"]["arguments"])))
    return found


def check_chat(messages):
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            require(message["tool_call_id"] in waiting, "a tool message follows no call")
            waiting.remove(message["tool_call_id"])
        else:
            require(not waiting, "a call has no tool message")
            waiting = {call["id"] for call in message.get("tool_calls") or ()}
        require("input_text" not in str(message.get("content")), "not a chat content part")
    require(not waiting, "a call has no tool message")


def check_responses(items):
    calls, outputs = (
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    require(sorted(calls) == sorted(outputs), "calls and outputs do not pair")
    ids = [item.get("id") or "" for item in items]
    for this, following in pairwise([*ids, ""]):
        if this.startswith("rs_"):
            require(following.split("_")[1:2] == [this[3:]], f"{this} lacks its following item")
        elif this.startswith(("fc_", "msg_")):
            require(f"rs_{this.split('_')[1]}" in ids, f"{this} lacks its reasoning item")
    for item in items:
        parts = item.get("output") or item.get("content")
        kinds = {part["type"] for part in parts} if isinstance(parts, list) else set()
        require("text" not in kinds, "not a Responses content part")


def check_anthropic(body, is_bound):
    merged = []
    for message in body["messages"]:
        require(message["content"], "a message is empty")
        if not (merged and merged[-1][0] == message["role"]):
            merged.append((message["role"], []))
        merged[-1][1].extend(blocks(message["content"]))
    for (_, before), (_, after) in pairwise([("", []), *merged, ("", [])]):
        calls = {block["id"] for block in before if block["type"] == "tool_use"}
        results = [block.get("tool_use_id") for block in after[: len(calls)]]
        require(set(results) == calls, "tool_use ids were found without tool_result blocks")
        require(all(b["type"] != "tool_result" for b in after[len(calls) :]), "unexpected result")
    prefix = [text_of(body.get("system"))]
    for role, content in merged:
        for block in content:
            if block["type"] == "thinking":
                require("cache_control" not in block, "thinking takes no cache_control")
                require(not is_bound or block["signature"] == _signed(prefix), "bound elsewhere")
            payload = text_of(block.get("content", [block])), block.get("signature")
            prefix.append((role, block.get("id"), block.get("tool_use_id"), *payload))
    if not is_bound and merged[-1][1][0]["type"] == "tool_result":
        require(merged[-2][1][0]["type"] == "thinking", "the last reply must start with thinking")
    return _signed(prefix)


def _signed(prefix):
    return hashlib.sha256(repr(prefix).encode()).hexdigest()


class ScriptedAgent:
    def __init__(self):
        self.step = 0

    def __call__(self, body):
        model, number = body["model"], self.step
        calls = [
            (f"call_{number}_{place}", {"crate": f"CR-{1000 + crate}"})
            for place, crate in enumerate(SCRIPT[number % len(SCRIPT)])
        ]
        text = f"Checking, step {number}." if calls else f"All crates are sealed ({number})."
        try:
            require(said(body)[0][0] == "user", "the first message must be the user's")
            known = "cache_control" if "claude" in model else "gpt-5.6" in model and MARKS[1]
            require(set(marks_in(body)) <= {known}, "unknown parameter")
            require(len(marks_in(body)) <= 4, "more than four breakpoints")
            reply = _anthropic if "claude" in model else _responses if "input" in body else _chat
            answer = reply(body, number, text, calls)
        except RefusedError as error:
            return failure(400, str(error))
        self.step += 1
        return 200, {"id": f"reply_{number}", "model": model, **answer}


def _chat(body, number, text, calls):
    check_chat(body["messages"])
    made = [
        {"id": id, "type": "function", "function": {"name": "look_up", "arguments": json.dumps(a)}}
        for id, a in calls
    ]
    message = {"role": "assistant", "content": text} | ({"tool_calls": made} if made else {})
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if made else "stop"}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


def _responses(body, number, text, calls):
    check_responses(body["input"])
    content = [{"type": "output_text", "text": text, "annotations": []}]
    done = {"status": "completed"}
    output = [
        {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": "e30"},
        {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content, **done},
    ]
    for id, arguments in calls:
        call = {"call_id": id, "name": "look_up", "arguments": json.dumps(arguments), **done}
        output.append({"type": "function_call", "id": id.replace("call", "fc"), **call})
    return {"object": "response", "created_at": 1, "output": output, "tools": [], **done}


def _anthropic(body, number, text, calls):
    signature = check_anthropic(body, is_bound="5-5" in body["model"])
    content = [
        {"type": "thinking", "thinking": "Hm.", "signature": signature},
        {"type": "text", "text": text},
        *({"type": "tool_use", "id": id, "name": "look_up", "input": a} for id, a in calls),
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


@contextmanager
def serve_provider():
    with serve_fake() as server:
        server.respond = ScriptedAgent()
        yield server
