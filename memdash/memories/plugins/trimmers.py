"""The frameworks' own trimmers as filters. Each runs the framework's code, as its docs set it up.

They are not given the system prompt, since no contestant's budget pays for that.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memdash.chat import Chat
from memdash.memories.plugins.filter import Filter


def langchain_trim() -> Filter:
    from langchain_core.messages import trim_messages

    def trim(messages: list[Any], budget: int) -> list[Any]:
        return trim_messages(
            messages,
            max_tokens=budget,
            token_counter="approximate",
            strategy="last",
            start_on="human",
            end_on=("human", "tool"),
        )

    return _on_langchain_messages(trim)


def langchain_clear() -> Filter:
    from langchain.agents.middleware import ClearToolUsesEdit
    from langchain_core.messages.utils import count_tokens_approximately

    def clear(messages: list[Any], budget: int) -> list[Any]:
        ClearToolUsesEdit(trigger=budget).apply(messages, count_tokens=count_tokens_approximately)
        return messages

    return _on_langchain_messages(clear)


def agents_trimmer() -> Filter:
    from agents import Agent
    from agents.extensions import ToolOutputTrimmer
    from agents.run_config import CallModelData, ModelInputData

    trimmer, agent = ToolOutputTrimmer(), Agent("agent")

    def trim(messages: list[Chat]) -> list[Chat]:
        items = [item for message in messages for item in _responses_items(message)]
        trimmed: Any = trimmer(CallModelData(ModelInputData(items, None), agent, None)).input
        outputs = (item["output"] for item in trimmed if "output" in item)
        return [m | {"content": next(outputs)} if m["role"] == "tool" else m for m in messages]

    return Filter(trim)


def _on_langchain_messages(edit: Callable[[list[Any], int], list[Any]]) -> Filter:
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

    known: dict[int, tuple[Chat, Any]] = {}  # making a message takes longer than trimming it

    def converted(place: int, chat: Chat) -> Any:
        fields = {"content": chat["content"] or "", "id": str(place)}
        if chat["role"] == "tool":
            return ToolMessage(**fields, tool_call_id=chat["tool_call_id"])
        if chat["role"] == "user":
            return HumanMessage(**fields)
        return AIMessage(**fields, tool_calls=[*map(_langchain_call, chat.get("tool_calls", ()))])

    def run(messages: list[Chat], budget: int) -> list[Chat]:
        messages = [each for each in messages if each["role"] != "system"]
        for place, chat in enumerate(messages):
            if place not in known or known[place][0] != chat:
                known[place] = chat, converted(place, chat)
        edited = edit([known[place][1] for place in range(len(messages))], budget)
        return [messages[int(each.id)] | {"content": each.content} for each in edited]

    return Filter(run)


def _langchain_call(call: Chat) -> Any:
    arguments = {"input": call["function"]["arguments"]}  # for a tool that takes free text
    with suppress(ValueError, TypeError):
        arguments = {**json.loads(arguments["input"])}
    return {"name": call["function"]["name"], "args": arguments, "id": call["id"]}


def _responses_items(chat: Chat) -> list[Any]:
    if chat["role"] == "tool":
        result = {"call_id": chat["tool_call_id"], "output": chat["content"]}
        return [{"type": "function_call_output", **result}]
    calls = chat.get("tool_calls", ())
    said = [{"role": chat["role"], "content": chat["content"]}] if chat["content"] else []
    return [*said, *({"type": "function_call", "call_id": c["id"], **c["function"]} for c in calls)]
