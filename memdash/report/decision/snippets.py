"""The lines that "How to adopt it" prints. Tests run each of them as printed."""

CHAT = """\
from memdash import AgentMemory

memory = AgentMemory({arguments})  # one for each conversation

# Show it every turn, in order, once the turn has been answered.
memory.observe("user", "Order A-1042 ships on Friday.")

# Send these lines in place of the history, and then the message.
lines = memory.recall("When does A-1042 ship?")
"""

_MEMORY = """\
from memdash import AgentMemory

memory = AgentMemory({arguments})  # one for each conversation

# For each request:
"""
APIS = {
    "openai-chat": _MEMORY
    + "response = client.chat.completions.create(**request, messages=memory.messages(history))\n",
    "openai-responses": _MEMORY
    + "response = client.responses.create(**request, input=memory.messages(history))\n",
    "anthropic": _MEMORY
    + """\
response = client.messages.create(
    **request,
    system={system},
    messages=memory.messages(history),
)
""",
}

FRAMEWORKS = {
    "langchain": """\
from langchain.agents import create_agent
from memdash.adapters.langchain import MemoryMiddleware

agent = create_agent(model, tools, middleware=[MemoryMiddleware({arguments})])
""",
    "openai-agents": """\
from agents import RunConfig
from memdash.adapters.openai_agents import MemoryFilter

run_config = RunConfig(call_model_input_filter=MemoryFilter({arguments}))
""",
    "pydantic-ai": """\
from memdash.adapters.pydantic_ai import MemoryProcessor
from pydantic_ai import Agent

agent = Agent(model, tools=tools, capabilities=[MemoryProcessor({arguments})])
""",
}

TRIMMERS = {
    "langchain-trim": """\
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import trim_messages

@wrap_model_call
def trim(request, handler):
    kept = trim_messages(
        request.messages, max_tokens={budget}, token_counter="approximate",
        strategy="last", start_on="human", end_on=("human", "tool"),
    )
    return handler(request.override(messages=kept))

agent = create_agent(model, tools, middleware=[trim])
""",
    "langchain-clear": """\
from langchain.agents import create_agent
from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware

clearing = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger={budget})])
agent = create_agent(model, tools, middleware=[clearing])
""",
    "agents-trimmer": """\
from agents import RunConfig
from agents.extensions import ToolOutputTrimmer

run_config = RunConfig(call_model_input_filter=ToolOutputTrimmer())
""",
}

# The fields are those of Anthropic's Python SDK, in BetaClearToolUses20250919EditParam.
ANTHROPIC_CLEARING = """\
response = client.beta.messages.create(
    **request,
    messages=history,
    betas=["context-management-2025-06-27"],
    context_management={{"edits": [{{
        "type": "clear_tool_uses_20250919",
        "trigger": {{"type": "input_tokens", "value": {trigger}}},
        "keep": {{"type": "tool_uses", "value": {keep}}},
        "clear_at_least": {{"type": "input_tokens", "value": {least}}},
    }}]}},
)
"""


def cached_system(for_an_hour: bool) -> str:
    """Anthropic's system prompt is no message, so the caller sets its breakpoint."""
    mark = '{"type": "ephemeral", "ttl": "1h"}' if for_an_hour else '{"type": "ephemeral"}'
    return f'[{{"type": "text", "text": system, "cache_control": {mark}}}]'
