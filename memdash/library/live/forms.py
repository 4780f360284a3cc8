"""How to read, copy and mark the messages of OpenAI's two APIs and of Anthropic's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memdash.importers.formats.content import is_result, kind_of

Json = dict[str, Any]

ANTHROPIC_MARK, OPENAI_MARK = MARKS = ("cache_control", "prompt_cache_breakpoint")
_THINKING = ("thinking", "redacted_thinking")
_THINKING_FIELD = "thinking_blocks"  # where LiteLLM keeps Claude's, in a chat message
_ANTHROPIC_BLOCKS = {*_THINKING, "tool_use", "tool_result", "server_tool_use"}
_TEXT_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_TAKES_MARK = {
    ANTHROPIC_MARK: {"text", "image", "image_url", "document", "tool_use", "tool_result"},
    OPENAI_MARK: {"text", "image_url", "file", "input_text", "input_image", "input_file"},
}


class Mark(NamedTuple):
    """A cache breakpoint."""

    field: str
    value: Json
    text_type: str = "text"  # of the block that a plain string becomes, to carry it


class Form:
    """Dicts, or the SDKs' objects. An adapter overrides what differs for its framework's.

    A method that changes a message returns a new one, and shares whatever it did not change.
    """

    api: str | None = None  # whose rules for breakpoints apply; None: the messages will show

    def plain(self, item: Any) -> Any:
        """The message as the importers read it."""
        return as_json(item)

    def user(self, text: str) -> Any:
        return {"role": "user", "content": text}

    def content(self, item: Any) -> Any:
        fields = _fields(item)
        return fields.get(_content_key(fields))

    def with_content(self, item: Any, content: Any) -> Any:
        fields = _fields(item)
        return fields | {_content_key(fields): content}

    def with_results(self, item: Any, texts: Sequence[str | bool], keeps_rest: bool) -> Any:
        """Each result in the message is kept (True), dropped (False) or given another text."""
        content = self.content(item)
        if not (isinstance(content, list) and any(is_result(_fields(b)) for b in content)):
            takes_text = isinstance(content, str) or kind_of(_fields(item)) in ("", *_TEXT_OUTPUTS)
            return self.with_content(item, texts[0]) if takes_text else item
        waiting, blocks = iter(texts), []
        for block in content:
            text = next(waiting) if is_result(_fields(block)) else keeps_rest
            if text:
                blocks.append(block if text is True else _fields(block) | {"content": text})
        return self.with_content(item, blocks)

    def without_thinking(self, item: Any) -> Any:
        """None if the reply held nothing else."""
        if isinstance(content := self.content(item), list):
            blocks = [block for block in content if kind_of(_fields(block)) not in _THINKING]
            return self.with_content(item, blocks) if blocks else None
        return {key: value for key, value in _fields(item).items() if key != _THINKING_FIELD}

    def marked(self, item: Any, mark: Mark) -> Any:
        """The message with a cache breakpoint at its end. None if it cannot carry one."""
        content = self.content(item)
        if mark.field == OPENAI_MARK and _fields(item).get("role") == "assistant":
            return None
        if content and isinstance(content, str):
            content = [{"type": mark.text_type, "text": content}]
        last = _fields(content[-1]) if content and isinstance(content, list) else {}
        if last.get("type") not in _TAKES_MARK[mark.field] or last.get("text") == "":
            return None
        return self.with_content(item, [*content[:-1], last | {mark.field: mark.value}])


def as_json(value: Any) -> Any:
    """The value as an SDK would send it."""
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_unset=True, by_alias=True, warnings=False)
    if isinstance(value, Mapping):
        return {key: as_json(each) for key, each in value.items()}
    return [as_json(each) for each in value] if isinstance(value, list | tuple) else value


def blocks_of(message: Json) -> list[Json]:
    content = message.get(_content_key(message))
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def has_thinking(message: Json) -> bool:
    """Whether it holds Claude's signed thinking."""
    kinds = map(kind_of, blocks_of(message))
    return bool(message.get(_THINKING_FIELD)) or any(kind in _THINKING for kind in kinds)


def api_of(message: Json) -> str | None:
    """The one API that takes this message, if only one does."""
    kinds = {kind_of(block) for block in blocks_of(message)}
    if kinds & _ANTHROPIC_BLOCKS or any("source" in block for block in blocks_of(message)):
        return "anthropic"
    if "role" not in message or kinds & {"input_text", "output_text"}:
        return "responses"
    return "chat" if message["role"] == "tool" or "tool_calls" in message else None


def _fields(item: Any) -> Json:
    if hasattr(item, "model_dump"):
        return as_json(item)
    return dict(item) if isinstance(item, Mapping) else {}


def _content_key(fields: Json) -> str:
    return "output" if "role" not in fields and "output" in fields else "content"
