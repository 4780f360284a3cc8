"""Each framework's real tool loop, against a server that enforces the providers' rules."""

import pytest

from tests import loops
from tests.loops import CLAUDE, GPT, OLDER_GPT, arrived, needs, scored
from tests.provider import SYSTEM, look_up, marks_in, serve_provider

CLEARS, RANKS = ("working-set", 500), ("ranked", 400)


@pytest.fixture
def server():
    with serve_provider() as running:
        yield running


def check(server, set_up, model, history):
    expected = scored(*set_up)
    assert arrived(server) == expected != scored("history", None)
    assert all(SYSTEM in str(body) for body in server.bodies)
    assert all(bool(marks_in(body)) == (model != OLDER_GPT) for body in server.bodies[1:])
    assert str(history).count("is sealed. Shelf") == 12  # the framework's own history is whole
    if model == CLAUDE and set_up == CLEARS:  # thinking from after an edit is valid, so it is sent
        cleared = [str(body) for body in server.bodies if "Cleared" in str(body)]
        assert any("signature" in each.partition("Cleared")[2] for each in cleared)


@pytest.mark.parametrize(
    ("model", "responses", "set_up"),
    [(CLAUDE, False, CLEARS), (CLAUDE, False, RANKS), (GPT, True, RANKS), (GPT, False, CLEARS)],
)
def test_langchain(server, model, responses, set_up):
    create_agent = needs("langchain.agents").create_agent
    from memdash.adapters.langchain import MemoryMiddleware

    middleware = MemoryMiddleware(set_up[0], budget=set_up[1])
    chat = loops.langchain_model(server, model, responses)
    agent = create_agent(chat, [look_up], system_prompt=SYSTEM, middleware=[middleware])
    check(server, set_up, model, loops.langchain_loop(agent))


def test_langchain_keeps_conversations_apart_and_awaits(server):
    create_agent = needs("langchain.agents").create_agent
    from memdash.adapters.langchain import MemoryMiddleware

    middleware = MemoryMiddleware("working-set", budget=500)
    agent = create_agent(loops.langchain_model(server, CLAUDE), [look_up], middleware=[middleware])

    async def two_users():
        for task in ("Audit the crates.", "Count the bolts."):
            await agent.ainvoke({"messages": [("user", task)]})

    loops.finished(two_users())
    assert "Cleared" in str(server.bodies[-1]) and "Audit" not in str(server.bodies[6:])


@pytest.mark.parametrize(
    ("model", "responses", "set_up"),
    [(GPT, True, CLEARS), (OLDER_GPT, True, RANKS), (GPT, False, RANKS)],
)
def test_the_agents_sdk(server, model, responses, set_up):
    agent = loops.agents_agent(server, model, responses)
    from memdash.adapters.openai_agents import MemoryFilter

    trim = MemoryFilter(set_up[0], budget=set_up[1])
    history = loops.agents_loop(agent, needs("agents").RunConfig(call_model_input_filter=trim))
    check(server, set_up, model, history)


@pytest.mark.parametrize(
    ("model", "responses", "set_up", "prompt"),
    [
        (CLAUDE, False, CLEARS, "instructions"),
        (CLAUDE, False, RANKS, "system_prompt"),
        (GPT, True, RANKS, "instructions"),
        (OLDER_GPT, False, CLEARS, "system_prompt"),
    ],
)
def test_pydantic_ai(server, model, responses, set_up, prompt):
    chat = loops.pydantic_model(server, model, responses)
    from memdash.adapters.pydantic_ai import MemoryProcessor

    processor = MemoryProcessor(set_up[0], budget=set_up[1], cache_seconds=3600)
    agent = needs("pydantic_ai").Agent(
        chat, tools=[look_up], capabilities=[processor], **{prompt: SYSTEM}
    )
    check(server, set_up, model, loops.pydantic_loop(agent))
    last = str(server.bodies[-1])
    assert model != CLAUDE or last.count("'ttl': '1h'") == last.count("cache_control") > 1
