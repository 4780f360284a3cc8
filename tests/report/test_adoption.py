"""The lines that "How to adopt it" prints, run as printed against a server with real rules."""

import json
import re
from dataclasses import replace

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.importers.load import load_bytes
from memdash.replay.spec import Spec
from memdash.report.decision.adoption import adoption
from memdash.sweep.plan import with_tests
from memdash.sweep.running import try_all
from tests import loops
from tests.loops import CLAUDE, GPT, arrived, needs, scored, scripted_log
from tests.provider import SYSTEM, look_up, marks_in, serve_provider

TOOLS = [{"name": "look_up", "description": "Describes a crate. " * 9, "parameters": {}}]


@pytest.fixture
def server():
    with serve_provider() as running:
        yield running


def logged(writer, model):
    log = [m | {"model": model} if m["role"] == "assistant" else m for m in scripted_log()]
    document = json.dumps({"messages": log, "tools": TOOLS}).encode()
    return replace(load_bytes(document, "log.json").scenarios[0], written_by=writer)


def steps_for(scenario, memory, budget, spec=None, **prices):
    """The steps when this set-up is the choice."""
    pricing = Pricing(min_cacheable=1, **prices)
    plan = plan_for([scenario], spec or Spec(), pricing, memories=[memory], budgets=[budget])
    swept = try_all(with_tests([scenario], plan.spec), plan)
    point = next(each for each in points_of(swept, pricing) if each.set_up.memory == memory)
    decision = Decision(swept, (point,), Constraints(0))
    vars(decision)["choice"] = point
    return adoption(decision, pricing)


def ran(code, **names):
    exec(code, names)
    return names


@pytest.mark.parametrize(
    ("writer", "model", "api"),
    [
        ("openai-chat", GPT, "chat"),
        ("openai-responses", GPT, "responses"),
        ("anthropic", CLAUDE, "anthropic"),
        ("claude-code", CLAUDE, "anthropic"),
    ],
)
def test_the_lines_for_a_providers_sdk(server, writer, model, api):
    step = steps_for(logged(writer, model), "working-set", 900)[0]
    once, each_time = step.code.split("# For each request:")
    request = {"model": model} | ({"max_tokens": 9} if api == "anthropic" else {})
    names = ran(once, client=loops.client_for(server, model), request=request, system=SYSTEM)
    loops.sdk_loop(api, lambda history: ran(each_time, **names, history=history)["response"])
    assert arrived(server) == scored("working-set", 900) != scored("history", None)
    assert len(marks_in(server.bodies[-1])) >= 3
    assert ("cannot run a memory" in step.explanation) == (writer == "claude-code")


@pytest.mark.parametrize("memory", ["working-set", "langchain-clear", "langchain-trim"])
def test_the_lines_for_langchain(server, memory):
    needs("langchain")
    budget = 1300 if memory == "langchain-trim" else 900
    step = steps_for(logged("langchain", GPT), memory, budget)[0]
    model = loops.langchain_model(server, GPT)
    loops.langchain_loop(ran(step.code, model=model, tools=[look_up])["agent"])
    assert arrived(server) == scored(memory, budget) != scored("history", None)


@pytest.mark.parametrize(("memory", "budget"), [("working-set", 900), ("agents-trimmer", None)])
def test_the_lines_for_the_agents_sdk(server, memory, budget, monkeypatch):
    for name in ("TASKS", "SCRIPT"):  # the SDK's trimmer waits for a third message from the user
        monkeypatch.setattr(loops, name, getattr(loops, name) * 2)
    agent = loops.agents_agent(server, GPT)
    step = steps_for(logged("openai-responses", GPT), memory, 900)[-1]
    loops.agents_loop(agent, ran(step.code)["run_config"])
    assert arrived(server) == scored(memory, budget) != scored("history", None)


def test_the_lines_for_pydantic_ai(server):
    model = loops.pydantic_model(server, CLAUDE)
    (step,) = steps_for(logged("pydantic-ai", CLAUDE), "working-set", 900)
    loops.pydantic_loop(ran(step.code, model=model, tools=[look_up])["agent"])
    assert arrived(server) == scored("working-set", 900)


def test_the_lines_for_a_chat():
    spec = Spec(aliases=(("the cafe", "Cafe"),))
    (step,) = steps_for(bundled_scenarios()[0], "window+ranked", 300, spec)
    assert 'AgentMemory("window+ranked", budget=300, aliases=' in step.code
    assert ran(step.code)["lines"] == ["user: Order A-1042 ships on Friday."]


def test_the_lines_name_the_bills_caching_and_lifetime():
    (step,) = steps_for(logged("anthropic", CLAUDE), "working-set", 900, ttl=3600)
    assert "cache_seconds=3600" in step.code and '"ttl": "1h"' in step.code
    (step,) = steps_for(logged("anthropic", CLAUDE), "working-set", 900, read_multiplier=1)
    assert 'caching="off"' in step.code and "cache_control" not in step.code


@pytest.mark.parametrize(
    ("writer", "model", "chosen", "offered"),
    [
        ("anthropic", None, None, True),
        ("langchain", CLAUDE, None, True),
        ("openai-chat", None, CLAUDE, True),
        ("openai-chat", None, None, False),
        ("codex", GPT, None, False),
        ("anthropic", CLAUDE, GPT, False),
    ],
)
def test_anthropics_setting_is_offered_for_its_own_models_alone(writer, model, chosen, offered):
    steps = steps_for(logged(writer, model), "clearing", 700, model=chosen)
    assert any("clear_tool_uses" in step.code for step in steps) == offered


def as_documented(edit, whole_requests):
    """Anthropic's rule from its description, with a token for every four characters."""

    def tokens(parts, overhead=0):
        texts = [f"look_up: {p[2]}" if p[0] == "result" else _spoken(p) for p in parts]
        return overhead + len("\n".join(texts).replace("\n [call", " [call")) / 4

    overhead, cleared = (len(SYSTEM) + len(json.dumps(TOOLS[0]))) / 4, set()

    def blanked(request):
        return [
            (*p[:2], "[result cleared]") if p[1] in cleared and p[0] == "result" else p
            for p in request
        ]

    for request in whole_requests:
        results = [part for part in request if part[0] == "result"]
        older = [part for part in results[: -edit["keep"]["value"]] if part[1] not in cleared]
        is_triggered = tokens(blanked(request), overhead) > edit["trigger"]["value"]
        if is_triggered and tokens(older) >= edit["clear_at_least"]["value"]:
            cleared |= {part[1] for part in older}
        yield blanked(request)


def _spoken(part):
    is_call = part[0] == "call"
    return f" [call: look_up {json.dumps(part[2])}]" if is_call else f"{part[0].title()}: {part[1]}"


@pytest.mark.parametrize("budget", [500, 733, 910, 1234])
def test_anthropics_setting_is_the_rule_that_was_scored(server, budget):
    step = steps_for(logged("anthropic", CLAUDE), "clearing", budget)[-1]
    request, history = {"model": CLAUDE, "max_tokens": 9}, [{"role": "user", "content": "Hi"}]
    ran(step.code, client=loops.client_for(server, CLAUDE), request=request, history=history)
    (edit,) = server.bodies[0]["context_management"]["edits"]
    overhead = int(re.search(r"plus (\d+)", step.explanation)[1])
    assert edit["trigger"]["value"] == budget + overhead
    whole = scored("history", None)
    assert list(as_documented(edit, whole)) == scored("clearing", budget) != whole
