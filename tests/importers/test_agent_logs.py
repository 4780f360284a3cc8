"""Agents' logs and traces. The files in exports/ are invented."""

import json
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.conversation.write import to_json
from memdash.core import Call, MemdashError, Usage
from memdash.importers.formats.usage import usage_of
from memdash.importers.load import load_bytes, load_path

EXPORTS = Path(__file__).parent / "exports"
CLOAKROOM = [
    line
    for ticket, thing in enumerate("scarf umbrella satchel helmet parka violin".split(), 301)
    for line in (f"User: Please take my {thing}.", f"Assistant: Your ticket is {ticket}.")
]
LINES = {
    "claude_code_split.jsonl": [
        "User: Which port does Kilnworks listen on?",
        'Assistant: I will read both settings files. [call: Bash {"command": "cat a.toml"}] '
        '[call: Bash {"command": "cat b.toml"}]',
        "Bash: port = 7310",
        "Bash: workers = 6",
        "Assistant: Kilnworks listens on port 7310.",
        "User: Good. Keep that port for staging too.",
        "Assistant: Staging will use the same port.",
    ],
    "claude_code_compacted.jsonl": [
        "User: The Reedbank release is on 12 June.",
        "Assistant: I have noted the release day.",
        "User: Name the branch plover.",
        "Assistant: I called it plover.",
        "User: Tag the build as well.",
        "Assistant: The tag is in place.",
    ],
    "codex_rollout.jsonl": [
        "User: How many tests does Wrenlet have?",
        'Assistant: [call: shell {"command": ["make", "count"]}]',
        "shell: collected 58 items",
        "Assistant: Wrenlet has 58 tests.",
        "User: Remember that the slow ones run nightly.",
        "Assistant: I will keep them out of the quick run.",
    ],
    "gemini_request.json": [
        "User: Is my wheel ready?",
        'Assistant: [call: job_status {"job": "J-12"}]',
        'job_status: {"state": "trued and boxed"}',
        "Assistant: Yes, collect it after two.",
    ],
    "langfuse_trace.json": [
        "User: When is the lift inspected?",
        "Assistant: [call: calendar {}]",
        "calendar: lift: 4 August",
        "Assistant: The inspection is on the fourth of August.",
    ],
    "openinference_otlp.json": CLOAKROOM,
    "ot_agent_otlp.json": [
        *("User: Weather?", "bot: [call: w {}]", "w: data Weather?", "bot: Sunny."),
        *("User: Tomorrow?", "bot: [call: w {}]", "w: data Tomorrow?", "bot: Rain."),
    ],
    "oa_items.json": ["User: first", "Assistant: second"],
    "oa_log.jsonl": ["User: m0", "Assistant: m1", "User: m2", "Assistant: m3", "User: m4"],
    "oa_resp_str.json": ["User: What is the venue?", "Assistant: Mill House"],
    "lg_plain.json": [
        *("User: one", "Assistant: reply 1", "User: two", "Assistant: reply 2"),
        *("User: three", "Assistant: reply 3"),
    ],
    "lg_sdk_fork.json": [
        "User: one",
        "Assistant: reply 1",
        "User: two again",
        "Assistant: reply 4",
    ],
    "an_doc.json": [
        "User: The venue is Mill House.\nt\nu\nSeats 140.\nread it",
        "Assistant: Let me search.\nFound it. [call: web_search {}]",
        "web_search: T\nu",
        "Tool: (no text)",
        "Assistant: ok",
    ],
}


def load(*records):
    return load_bytes("\n".join(map(json.dumps, records)).encode(), "log.jsonl")


def lines(imported):
    return [[turn.line for turn in scenario.turns] for scenario in imported.scenarios]


def user(text):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize("name", LINES)
def test_a_log_gives_each_message_once_and_converts_without_loss(name):
    imported = load_bytes((EXPORTS / name).read_bytes(), "upload.dat")
    assert lines(imported) == [LINES[name]]
    again = load_bytes(to_json(imported.scenarios).encode(), "again.json")
    assert (again.scenarios, again.receipt.warnings) == (imported.scenarios, ())


@pytest.mark.parametrize(
    ("name", "model", "requests", "totals"),
    [
        ("claude_code_split.jsonl", "claude-sonnet-4-6", 3, (9, 24400, 400, 12100, 265)),
        ("claude_code_compacted.jsonl", "claude-sonnet-4-6", 4, (12, 8000, 3960, 0, 42)),
        ("codex_rollout.jsonl", "gpt-5", 3, (6540, 12160, 0, 0, 310)),
        ("langfuse_trace.json", "gpt-5", 2, (1276, 1024, 0, 0, 100)),
        ("openinference_otlp.json", "gpt-5", 2, (1278, 1152, 0, 0, 20)),
    ],
)
def test_each_request_is_recorded_once(name, model, requests, totals):
    (scenario,) = load_path(EXPORTS / name).scenarios
    recorded = [(t.model, t.usage) for t in scenario.turns if t.usage] + [*scenario.side_requests]
    assert [each for each, _ in recorded] == [model] * requests
    assert (
        tuple(map(sum, zip(*(astuple(usage)[:5] for _, usage in recorded), strict=True))) == totals
    )


@pytest.mark.parametrize(
    "counts",
    [
        {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 50},
        {"prompt_tokens": 1000, "completion_tokens": 50, "cache_read_input_tokens": 900},
        {"input_tokens": 1000, "output_tokens": 50, "input_token_details": {"cache_read": 900}},
        {
            "prompt_tokens": 1000,
            "prompt_tokens_details": {"cached_tokens": 900},
            "completion_tokens": 50,
            "completion_tokens_details": {"reasoning_tokens": 30},
        },
        {
            "promptTokenCount": 1000,
            "cachedContentTokenCount": 900,
            "candidatesTokenCount": 20,
            "thoughtsTokenCount": 30,
        },
    ],
    ids=["Anthropic", "LiteLLM", "LangChain", "OpenAI", "Gemini"],
)
def test_every_way_of_counting_gives_the_same_usage(counts):
    assert usage_of(counts) == Usage(plain=100, read=900, output=50)


def test_tools_and_the_system_prompt_are_kept():
    (scenario,) = load_path(EXPORTS / "langfuse_trace.json").scenarios
    assert scenario.system == "You help tenants."
    assert [json.loads(tool)["function"]["name"] for tool in scenario.tools] == ["calendar"]
    (scenario,) = load_path(EXPORTS / "tools_openai.json").scenarios
    given_tools = json.loads((EXPORTS / "tools_openai.json").read_bytes())["tools"]
    assert list(map(json.loads, scenario.tools)) == given_tools
    assert [turn.role for turn in scenario.turns].count("assistant") == 3


@pytest.mark.parametrize(
    "name",
    [
        *("anthropic_messages.json", "openai_messages.json", "autogen_task_result.json"),
        *("autogen_v02_chat_result.json", "langchain_dumpd.json", "otel_genai_spans.json"),
    ],
)
def test_a_result_follows_the_call_of_its_tool(name):
    turns = load_path(EXPORTS / name).scenarios[0].turns
    first = next(turn for turn in turns if turn.role == "tool")
    assert first.speaker in [call.name for call in turns[first.number - 2].calls]


def test_sharegpt_keeps_calls_and_tools():
    talk = [
        {"from": "human", "value": "Port?"},
        {"from": "function_call", "value": '{"name": "port_of", "arguments": {"app": "kiln"}}'},
        {"from": "observation", "value": "7310"},
    ]
    (scenario,) = load({"conversations": talk, "tools": '[{"name": "port_of"}]'}).scenarios
    assert scenario.turns[1].calls == (Call("port_of", '{"app": "kiln"}'),)
    assert (scenario.turns[2].line, scenario.tools) == ("port_of: 7310", ('{"name": "port_of"}',))


def test_tau_bench_runs_are_named_and_keep_empty_results():
    call = {"id": "1", "function": {"name": "think", "arguments": "{}"}}
    steps = [user("Hi"), agent(None) | {"tool_calls": [call]}]
    steps.append({"role": "tool", "tool_call_id": "1", "content": ""})
    imported = load({"task_id": 4, "trial": 2, "info": {"task": "hidden"}, "traj": steps})
    assert imported.scenarios[0].name == "task 4 trial 2"
    assert lines(imported) == [["User: Hi", "Assistant: [call: think {}]", "think: (no text)"]]


def test_the_items_of_one_response_are_one_turn():
    calls = [{"type": "function_call", "call_id": n, "name": n, "arguments": "{}"} for n in "ab"]
    output = [{"type": "reasoning"}, agent("Looking.") | {"type": "message"}, *calls]
    usage = {"input_tokens": 9, "output_tokens": 4}
    (scenario,) = load({"model": "m", "input": "Hi", "output": output, "usage": usage}).scenarios
    (_, reply) = scenario.turns
    assert reply.body == "Looking. [call: a {}] [call: b {}]"
    assert (reply.model, reply.usage) == ("m", Usage(plain=9, output=4))


def test_a_page_of_items_warns_and_a_batch_is_a_conversation_a_line():
    assert "pages are missing" in load_path(EXPORTS / "oa_items.json").receipt.warnings[0]
    assert [each.name for each in load_path(EXPORTS / "oa_batch.jsonl").scenarios] == ["r0", "r1"]


def test_interleaved_requests_find_their_own_conversations():
    def logged(reply, *messages):
        response = {"choices": [{"message": agent(reply)}], "usage": {"prompt_tokens": len(reply)}}
        return {"request": {"messages": messages}, "response": response}

    imported = load(
        logged("Hello.", user("Hi")),
        logged("Good day.", user("Hi")),
        logged("Yes.", user("Hi"), agent("Hello."), user("Open?")),
        logged("No.", user("Hi"), agent("Good day."), user("Late?")),
    )
    replies = [[(t.text, t.usage.plain) for t in s.turns if t.usage] for s in imported.scenarios]
    assert replies == [[("Hello.", 6), ("Yes.", 4)], [("Good day.", 9), ("No.", 3)]]


def test_whole_conversations_that_start_alike_stay_apart():
    start = [user("Hi"), agent("Hello.")]
    imported = load({"messages": start}, {"messages": [*start, user("Open?"), agent("Yes.")]})
    assert len(imported.scenarios) == 2


def generation(number, sent, reply):
    return {
        "id": f"o{number}",
        "traceId": "t",
        "type": "GENERATION",
        "startTime": f"2026-05-12T09:00:0{number}Z",
        "input": sent,
        "output": agent(reply),
        "usageDetails": {"input": 10 * number, "output": 1},
    }


def test_an_agent_that_clears_old_messages_repeats_nothing():
    imported = load(
        generation(1, [user("A long text")], "One."),
        generation(2, [user("[cleared]"), agent("One."), user("More")], "Two."),
    )
    assert lines(imported) == [
        ["User: A long text", "Assistant: One.", "User: More", "Assistant: Two."]
    ]


def test_a_reply_that_is_sent_back_in_another_form_counts_once():
    imported = load(
        generation(1, [user("Hi")], "**One.**"),
        generation(2, [user("Hi"), agent("One."), user("More")], "Two."),
    )
    assert lines(imported) == [["User: Hi", "Assistant: **One.**", "User: More", "Assistant: Two."]]


@pytest.mark.parametrize("place", ["message.tool_calls", "message.contents"])
def test_a_row_of_phoenix_keeps_calls_and_tools(place):
    call = {"tool_call.function.name": "port_of", "tool_call.function.arguments": '{"app": 1}'}
    row = {
        "context.span_id": "a",
        "attributes.llm.input_messages": [{"message.role": "user", "message.content": "Port?"}],
        "attributes.llm.output_messages": [{"message.role": "assistant", place: [call]}],
        "attributes.llm.tools": [{"tool.json_schema": '{"name": "port_of"}'}],
    }
    imported = load(row)
    assert lines(imported) == [["User: Port?", 'Assistant: [call: port_of {"app": 1}]']]
    assert imported.scenarios[0].tools == ('{"name": "port_of"}',)


def test_a_retry_is_paid_for_and_is_no_turn():
    (scenario,) = load(*(generation(n, [user("Hi")], "Hello.") for n in (1, 2))).scenarios
    assert len(scenario.turns) == 2
    assert scenario.side_requests == ((None, Usage(plain=20, output=1)),)


def test_a_streamed_gemini_reply_is_one_turn():
    said = [("user", "Ready?"), ("model", "After tw"), ("model", "o.")]
    contents = [{"role": role, "parts": [{"text": text}]} for role, text in said]
    expected = [["User: Ready?", "Assistant: After two."]]
    assert lines(load({"contents": contents})) == lines(load(contents)) == expected
    assert lines(load_bytes(json.dumps(contents).encode(), "history.json")) == expected


def test_spans_without_content_name_both_settings():
    with pytest.raises(MemdashError, match=r"span_only.*OPT_IN=gen_ai_latest_experimental"):
        load_path(EXPORTS / "otel_no_content.json")


def test_the_bundled_logs_say_that_they_are_invented_and_are_not_run_by_default():
    logs = bundled_agent_logs()
    assert len(logs) == 2
    for log in logs:
        assert "invented" in log.description
        assert log.collection == "agents"
        assert log not in bundled_scenarios()
        defined = {json.loads(tool)["name"] for tool in log.tools}
        assert {call.name for turn in log.turns for call in turn.calls} <= defined
        assert all(bool(turn.usage) == (turn.role == "assistant") for turn in log.turns)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.sampled_from([name for name in LINES if name.endswith(".jsonl")]),
    st.sampled_from([None, True, -1, 1e99, "", "x", [], [None], [{}], {}, {"type": []}]),
    st.data(),
)
def test_a_log_with_one_value_replaced_loads_or_gives_a_message(name, value, data):
    records = list(map(json.loads, (EXPORTS / name).read_text().splitlines()))
    found = list(places(records))
    parent, key = found[data.draw(st.integers(0, len(found) - 1))]
    parent[key] = value
    try:
        scenarios = load(*records).scenarios
    except MemdashError as error:
        assert str(error).startswith("log.jsonl: ")
    else:
        assert load_bytes(to_json(scenarios).encode(), "again.json").scenarios == scenarios


def test_a_result_names_its_call_wherever_calls_have_ids():
    paired = 0
    for scenario in load_path(EXPORTS).scenarios:
        if ids := {call.id for turn in scenario.turns for call in turn.calls} - {None}:
            named = {turn.call_id for turn in scenario.turns if turn.role == "tool"}
            assert None not in named, scenario.name
            paired += len(named & ids)
    assert paired >= 15
