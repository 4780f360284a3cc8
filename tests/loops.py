"""Real tool loops against the strict provider, and the requests that memdash scores for them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from memdash.chat import chat_messages
from memdash.importers.load import load_bytes
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay
from tests.provider import SCRIPT, SYSTEM, TASKS, look_up, said

CLAUDE, OLDER_CLAUDE, GPT, OLDER_GPT = "claude-opus-5-5", "claude-sonnet-4-5", "gpt-5.6", "gpt-5.4"


def needs(module):
    return pytest.importorskip(module, reason=f"needs {module}, from the ci extra")


def scripted_log():
    """The whole conversation, as OpenAI's chat messages."""
    tasks, log = list(TASKS), [{"role": "system", "content": SYSTEM}]
    for step, crates in enumerate(SCRIPT):
        if "tool_call_id" not in log[-1]:
            log.append({"role": "user", "content": tasks.pop(0)})
        names = {f"call_{step}_{place}": f"CR-{1000 + n}" for place, n in enumerate(crates)}
        calls = [
            {"id": id, "function": {"name": "look_up", "arguments": json.dumps({"crate": name})}}
            for id, name in names.items()
        ]
        text = f"Checking, step {step}." if calls else f"All crates are sealed ({step})."
        log.append({"role": "assistant", "content": text, "tool_calls": calls})
        log += (
            {"role": "tool", "tool_call_id": i, "content": look_up(n)} for i, n in names.items()
        )
    return log


def scored(memory, budget, log=None):
    """What each request says, when the conversation is imported as a log and replayed."""
    document = json.dumps({"messages": log or scripted_log()}).encode()
    (scenario,) = load_bytes(document, "log.json").scenarios
    set_up = SetUp(memory, budget)
    steps = Replay(scenario, [set_up], Spec((memory,)), Parts()).steps()
    return [said({"messages": chat_messages(step.requests[set_up].messages)}) for step in steps]


def arrived(server):
    return [said(body) for body in server.bodies]


def client_for(server, model):
    if "claude" in model:
        return needs("anthropic").Anthropic(base_url=server.url[:-3], api_key="none")
    return needs("openai").OpenAI(base_url=server.url, api_key="none")


def sdk_loop(api, send):
    """An agent on a provider's own SDK, which keeps the SDK's objects in its history."""
    history = [] if api == "anthropic" else [{"role": "system", "content": SYSTEM}]
    for task in TASKS:
        history.append({"role": "user", "content": task})
        while results := _STEPS[api](send(history), history):
            history += results
    return history


def _chat_step(response, history):
    history.append(reply := response.choices[0].message)
    return [
        {
            "role": "tool",
            "tool_call_id": c.id,
            "content": look_up(**json.loads(c.function.arguments)),
        }
        for c in reply.tool_calls or ()
    ]


def _responses_step(response, history):
    history += response.output
    kind = {"type": "function_call_output"}
    return [
        {**kind, "call_id": item.call_id, "output": look_up(**json.loads(item.arguments))}
        for item in response.output
        if item.type == "function_call"
    ]


def _anthropic_step(response, history):
    history.append({"role": "assistant", "content": response.content})
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": look_up(**block.input)}
        for block in response.content
        if block.type == "tool_use"
    ]
    return results and [{"role": "user", "content": results}]


_STEPS = {"chat": _chat_step, "responses": _responses_step, "anthropic": _anthropic_step}


def langchain_model(server, model, responses=False):
    if "claude" in model:
        chat = needs("langchain_anthropic").ChatAnthropic
        return chat(model=model, base_url=server.url[:-3], api_key="none", max_tokens=500)
    chat = needs("langchain_openai").ChatOpenAI
    return chat(model=model, base_url=server.url, api_key="none", use_responses_api=responses)


def langchain_loop(agent):
    history = []
    for task in TASKS:
        history = agent.invoke({"messages": [*history, ("user", task)]})["messages"]
    return history


def agents_agent(server, model, responses=True):
    agents = needs("agents")
    agents.set_tracing_disabled(True)
    client = needs("openai").AsyncOpenAI(base_url=server.url, api_key="none")
    kind = agents.OpenAIResponsesModel if responses else agents.OpenAIChatCompletionsModel
    tools = [agents.function_tool(look_up)]
    return agents.Agent("auditor", instructions=SYSTEM, model=kind(model, client), tools=tools)


def agents_loop(agent, run_config):
    async def loop():
        history = []
        for task in TASKS:
            asked = [*history, {"role": "user", "content": task}]
            result = await needs("agents").Runner.run(agent, asked, run_config=run_config)
            history = result.to_input_list()
        return history

    return finished(loop())


def pydantic_model(server, model, responses=False):
    if "claude" in model:
        provider = needs("pydantic_ai.providers.anthropic").AnthropicProvider
        return needs("pydantic_ai.models.anthropic").AnthropicModel(
            model,
            provider=provider(base_url=server.url[:-3], api_key="none"),
            settings={"max_tokens": 500},
        )
    provider = needs("pydantic_ai.providers.openai").OpenAIProvider(server.url, api_key="none")
    models = needs("pydantic_ai.models.openai")
    return (models.OpenAIResponsesModel if responses else models.OpenAIChatModel)(
        model, provider=provider
    )


def pydantic_loop(agent):
    async def loop():
        history = []
        for task in TASKS:
            history = (await agent.run(task, message_history=history)).all_messages()
        return history

    return finished(loop())


def finished(coroutine):
    with ThreadPoolExecutor(1) as pool:  # Playwright may have a loop running in this thread
        return pool.submit(asyncio.run, coroutine).result()
