"""An input filter for the OpenAI Agents SDK. The run and its session keep the whole history."""

from typing import Any

from memdash.adapters.conversations import Conversations
from memdash.core import missing_extra
from memdash.library.choice import Choice
from memdash.library.live.forms import Form

try:
    from agents.run_config import CallModelData, ModelInputData
except ImportError:
    raise missing_extra("The Agents SDK's input filter", "openai-agents") from None


class MemoryFilter:
    """Takes the arguments of `AgentMemory`.

    Use it as `RunConfig(call_model_input_filter=MemoryFilter("working-set", budget=N))`.
    """

    def __init__(self, memory: Choice, **settings: Any) -> None:
        self._conversations = Conversations(memory, settings, Form())

    def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        items, model = data.model_data.input, data.agent.model
        key = repr(items[:2])  # the first reply has ids that no other conversation has
        sent = self._conversations.messages(key, items, getattr(model, "model", model))
        return ModelInputData(sent, data.model_data.instructions)
