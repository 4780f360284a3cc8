"""A middleware for LangChain's `create_agent`. The agent's state keeps the whole history."""

from collections.abc import Awaitable, Callable
from typing import Any

from memdash.adapters.conversations import Conversations
from memdash.core import missing_extra
from memdash.importers.formats.langchain import as_message
from memdash.library.choice import Choice
from memdash.library.live.forms import OPENAI_MARK, Form, Mark

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest
    from langchain_core.messages import HumanMessage
except ImportError:
    raise missing_extra("The LangChain middleware", "langchain") from None


class MemoryMiddleware(AgentMiddleware):
    """Takes the arguments of `AgentMemory`.

    Use it as `create_agent(model, tools, middleware=[MemoryMiddleware("working-set", budget=N)])`.
    """

    def __init__(self, memory: Choice, **settings: Any) -> None:
        self._conversations = Conversations(memory, settings, _Messages())

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(self._trimmed(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(self._trimmed(request))

    def _trimmed(self, request: ModelRequest) -> ModelRequest:
        if not request.messages:
            return request
        system = [request.system_message] if request.system_message else []
        model = getattr(request.model, "model_name", None) or getattr(request.model, "model", None)
        history = [*system, *request.messages]
        sent = self._conversations.messages(request.messages[0].id, history, model)
        return request.override(system_message=sent.pop(0) if system else None, messages=sent)


class _Messages(Form):
    api = "chat"  # LangChain translates that for every provider

    def plain(self, item: Any) -> Any:
        return as_message(item.model_dump(exclude={"artifact"}))

    def user(self, text: str) -> Any:
        return HumanMessage(text)

    def content(self, item: Any) -> Any:
        return item.content

    def with_content(self, item: Any, content: Any) -> Any:
        return item.model_copy(update={"content": content})

    def with_results(self, item: Any, texts: Any, keeps_rest: bool) -> Any:
        if item.type == "tool":
            return self.with_content(item, texts[0])
        return super().with_results(item, texts, keeps_rest)

    def marked(self, item: Any, mark: Mark) -> Any:
        # LangChain writes a reply's calls afresh, which would lose a breakpoint on one of them.
        if item.type == "ai" and (item.tool_calls or mark.field == OPENAI_MARK):
            return None
        return super().marked(item, mark)
