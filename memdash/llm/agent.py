"""The role `agent`: a model is sent a step of a log, and says which calls it would make."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from memdash.chat import Chat
from memdash.core import MemdashError
from memdash.llm.messages import AGENT, Action, Request
from memdash.text import estimate_tokens

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}}


def agent_request(messages: Sequence[Chat], tools: Sequence[Chat], logged: str) -> Request:
    """`logged` is the reply in the log, which only sizes the estimate."""
    content = json.dumps({"messages": messages, "tools": tools}, ensure_ascii=False)
    return Request(AGENT, "", content, Action, estimate_tokens(logged), Action(text="", calls=[]))


def chat_tools(definitions: Sequence[str]) -> list[Chat]:
    """Tool definitions in the JSON of any API, as OpenAI's chat API takes them."""
    tools = [tool for each in definitions for tool in _functions(json.loads(each))]
    return [{"type": "function", "function": tool} for tool in tools]


def _functions(given: Any) -> Iterator[Chat]:
    if not isinstance(given, dict):
        raise MemdashError(f'The tool {given!r} is no object with a "name" and "parameters".')
    for key in ("function", "custom", "toolSpec", "functionDeclarations", "function_declarations"):
        if inner := given.get(key):
            for each in inner if isinstance(inner, list) else [inner]:
                yield from _functions(each)
            return
    if name := given.get("name"):  # a tool that the provider runs, such as its search, has none
        schema = next((given[key] for key in _SCHEMA_KEYS if given.get(key)), _FREE_TEXT)
        described = {"description": given["description"]} if given.get("description") else {}
        yield {"name": name, **described, "parameters": schema.get("json", schema)}
