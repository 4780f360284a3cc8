"""A history processor for pydantic-ai.

It is a capability of its own, because what `ProcessHistory` returns replaces the run's history. A
cleared result would then be lost for good, also to the log that memdash is next run on.
"""

from dataclasses import replace
from typing import Any

from memdash.adapters.conversations import Conversations
from memdash.conversation.receipt import Notes
from memdash.core import missing_extra
from memdash.importers.formats.pydantic_ai import as_messages
from memdash.library.choice import Choice
from memdash.library.live.forms import Form, Mark

try:
    from pydantic_ai import RunContext
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        CachePoint,
        ModelMessagesTypeAdapter,
        ModelRequest,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
except ImportError:
    raise missing_extra("The pydantic-ai history processor", "pydantic-ai") from None


class MemoryProcessor(AbstractCapability[Any]):
    """Takes the arguments of `AgentMemory`.

    Use it as `Agent(model, capabilities=[MemoryProcessor("working-set", budget=N)])`.
    """

    def __init__(self, memory: Choice, **settings: Any) -> None:
        self._conversations = Conversations(memory, settings, _Parts())

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # A request is taken apart into one for each of its parts. pydantic-ai joins them again.
        history = [each for message in request_context.messages for each in _apart(message)]
        key = getattr(history[0].parts[0], "timestamp", None) if history[0].parts else None
        model, sending = request_context.model, self._conversations.sending
        settings: Any = request_context.model_settings
        if model.system == "anthropic" and sending.caching != "off":
            lifetime = "1h" if sending.cache_seconds >= 3600 else "5m"
            settings = {"anthropic_cache_instructions": lifetime, **(settings or {})}
        sent = self._conversations.messages(key, history, model.model_name)
        return replace(request_context, messages=sent, model_settings=settings)


def _apart(message: Any) -> list[Any]:
    if message.kind == "response" or len(message.parts) < 2:
        return [message]
    return [replace(message, parts=[part]) for part in message.parts]


class _Parts(Form):
    api = "chat"  # pydantic-ai translates a `CachePoint` for every provider

    def plain(self, item: Any) -> Any:
        (logged,) = ModelMessagesTypeAdapter.dump_python([item], mode="json")
        logged |= {"instructions": None, "usage": None}
        # Other providers' reasoning stays with its reply, whatever comes before it.
        logged["parts"] = [
            fields
            for fields, part in zip(logged["parts"], item.parts, strict=True)
            if part.part_kind != "thinking" or _is_signed(part)
        ]
        return next(as_messages(logged, Notes()), {"type": "setting"})

    def user(self, text: str) -> Any:
        return ModelRequest([UserPromptPart(text)])

    def with_results(self, item: Any, texts: Any, keeps_rest: bool) -> Any:
        return replace(item, parts=[replace(item.parts[0], content=texts[0])])

    def without_thinking(self, item: Any) -> Any:
        parts = [part for part in item.parts if not _is_signed(part)]
        return replace(item, parts=parts) if parts else None

    def marked(self, item: Any, mark: Mark) -> Any:
        if not (item.parts and item.parts[0].part_kind in ("user-prompt", "tool-return")):
            return None
        point = CachePoint(ttl=mark.value.get("ttl", "5m"))
        if (part := item.parts[0]).part_kind != "user-prompt":
            return replace(item, parts=[part, UserPromptPart([point])])
        pieces = [part.content] if isinstance(part.content, str) else part.content
        return replace(item, parts=[replace(part, content=[*pieces, point])])


def _is_signed(part: Any) -> bool:
    return part.part_kind == "thinking" and part.provider_name in ("anthropic", "bedrock")
