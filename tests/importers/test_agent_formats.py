"""The logs of agents and their frameworks. The files in agents/ are invented."""

import json
from pathlib import Path

import pytest
import zstandard

from memdash.core import Call, MemdashError, Usage
from memdash.importers.load import load_bytes, load_path

AGENTS = Path(__file__).parent / "agents"
ASKED = {"role": "user", "content": "Is the ferry on?"}
REASONING = ("Locate the formula", "Floor division", "Find the booking", "Confirm.")


def load(document):
    return load_bytes(json.dumps(document).encode(), "log.json")


def lines(document):
    (scenario,) = load(document).scenarios
    return [turn.line for turn in scenario.turns]


def recorded(scenarios):
    """Requests, then plain, read, written and output tokens."""
    usages = [turn.usage for each in scenarios for turn in each.turns if turn.usage]
    usages += [usage for each in scenarios for _, usage in each.side_requests]
    names = ("plain", "read", "written", "output")
    return (len(usages), *(sum(getattr(each, name) for each in usages) for name in names))


@pytest.mark.parametrize(
    ("file", "writer", "totals"),
    [
        ("mini_swe_agent.traj.json", "mini-swe-agent", (4, 4080, 10368, 0, 450)),
        ("cline_api_conversation_history.json", "cline", (4, 7383, 0, 0, 404)),
        ("opencode_export.json", "opencode", (4, 4132, 9984, 0, 343)),
        ("gemini_cli_session.json", "gemini-cli", (4, 2223, 5760, 0, 376)),
        ("atif_trajectory.json", "gemini-cli", (4, 4042, 10368, 0, 348)),
        ("tau2_results.json", "openai-chat", (4, 14024, 0, 0, 345)),
        ("adk.session.json", "adk", (0, 0, 0, 0, 0)),
        ("pydantic_ai_messages.json", "pydantic-ai", (4, 3932, 9600, 0, 343)),
        ("bedrock_converse.json", "bedrock", (0, 0, 0, 0, 0)),
        ("vercel_ui_messages.json", "vercel-ai", (0, 0, 0, 0, 0)),
        ("spans_flat_ids.json", None, (4, 2365, 4864, 0, 334)),
        ("spans_tempo_batches.json", None, (4, 2168, 5120, 0, 285)),
        ("spans_jaeger.json", None, (4, 4397, 11264, 0, 384)),
        ("spans_any_agent.json", None, (4, 17044, 0, 0, 391)),
    ],
)
def test_a_run_of_three_calls_is_read_whole(file, writer, totals):
    imported = load_path(AGENTS / file)
    (scenario,) = imported.scenarios
    turns = scenario.turns
    assert [turn.role for turn in turns] == ["user", *["assistant", "tool"] * 3, "assistant"]
    for reply, result in zip(turns[1::2], turns[2::2], strict=False):
        (call,) = reply.calls
        assert (result.speaker, result.call_id) == (call.name, call.id)
        assert call.arguments != "{}"
    assert "catalog/sprout_rate.py" in turns[2].text or "BK-48213" in turns[2].text
    assert not any(thought in turn.text for turn in turns for thought in REASONING)
    assert (scenario.written_by, recorded([scenario])) == (writer, totals)
    assert imported.receipt.warnings == ()


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("aider_chat_history.md", "Aider"),
        ("inspect_log.json", "Inspect AI"),
        ("inspect_log.eval", "Inspect AI"),
        ("openhands_trajectory.json", "OpenHands"),
        ("copilot_cli_events.jsonl", "Copilot CLI"),
    ],
)
def test_a_log_that_is_not_read_is_refused_by_name(file, name):
    with pytest.raises(MemdashError, match=f"{name} .* ATIF or to OpenAI messages"):
        load_path(AGENTS / file)


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ({"content": [{"type": "invoke_tool", "what": "tides"}]}, '"type": "invoke_tool", "what"'),
        ({"content": [{"runTool": {"name": "tides"}}]}, '"runTool"'),
        ({"content": [{"type": "step", "do": {"name": "tides", "args": {}}}]}, '"do"'),
        ({"content": [{"type": "image_tool_output", "value": 3}]}, "image_tool_output"),
        ({"content": [{"type": "tool_use", "name": "tides", "payload": {"a": 1}}]}, '"payload"'),
        ({"content": [{"type": "tool_result", "id": "a", "body": "High"}]}, '"body"'),
        ({"toolRequests": [{"tool": "tides"}]}, '"toolRequests"'),
        ({"tool_calls": [{"name": "a"}], "tool_outputs": ["High"]}, '"tool_outputs"'),
        ({"thought": "Check.", "action": "cat tides.txt"}, '"action"'),
        ({"role": "tool_request"}, '"tool_request"'),
        ({"stats": {"tokens": {"in": 900, "out": 4}}}, '"stats"'),
        ({"usage": {"sent": 900, "received": 4}}, '"usage"'),
        ({"usage": {"input_tokens": 9, "from_cache": 800}}, '"from_cache"'),
    ],
)
def test_a_call_result_or_usage_in_an_unknown_shape_refuses_the_file(reply, named):
    good = {"messages": [ASKED, {"role": "assistant", "content": "Yes."}]}
    bad = {"messages": [ASKED, {"role": "assistant", "content": "Looking."} | reply]}
    with pytest.raises(MemdashError, match=r"item 2: message 2: .* looks like") as raised:
        load([good, bad])
    assert named in str(raised.value)


def test_any_other_unknown_part_is_named_and_is_no_image():
    parts = [{"type": "sticker", "pack": "boats"}, {"type": "image_url"}, "Yes."]
    receipt = load([ASKED, {"role": "assistant", "content": parts, "likes": {"up": 2}}]).receipt
    left_out = {"parts that were not understood": 1, "images, audio and files": 1}
    assert dict(receipt.left_out) == left_out
    assert '{"type": "sticker", "pack"}' in receipt.warnings[0]


@pytest.mark.parametrize(
    ("log", "warning"),
    [
        ([ASKED, {"role": "tool", "content": "High"}], "missing or plain text"),
        ([ASKED, {"role": "assistant", "content": "<tool_call>{}</tool_call>"}], "plain text"),
        ({"messages": [ASKED], "steps": [{"tool": "tides", "args": {}}]}, 'the field "steps"'),
    ],
)
def test_calls_that_are_not_among_the_messages_are_warned_of(log, warning):
    assert warning in load(log).receipt.warnings[0]


def test_smolagents_calls_are_found_in_the_next_request():
    (scenario,) = load_path(AGENTS / "spans_smolagents.json").scenarios
    assert [turn.role for turn in scenario.turns[1:]] == ["assistant", "tool"] * 2 + ["assistant"]
    assert [turn.speaker for turn in scenario.turns[2::2]] == ["python_interpreter"] * 2
    assert recorded([scenario])[0] == 3


def test_traces_with_no_id_that_each_start_afresh_are_conversations_of_their_own():
    trace = (AGENTS / "spans_any_agent.json").read_text()
    other = trace.replace("6859052231717", "1").replace("tandem", "trike")
    scenarios = load([*json.loads(trace)["spans"], *json.loads(other)["spans"]]).scenarios
    assert [len(each.turns) for each in scenarios] == [8, 8]


def test_a_tools_own_data_is_not_taken_for_a_file():
    data = {"type": "file", "content": "x = 1"}
    assert lines([{"role": "tool", "name": "cat", "content": data}]) == [f"cat: {json.dumps(data)}"]


def test_strands_writes_an_event_for_each_message():
    call = [{"toolUse": {"toolUseId": "t1", "name": "tides", "input": {"port": "Oban"}}}]
    result = [{"toolResult": {"toolUseId": "t1", "content": [{"json": {"high": 6}}]}}]
    history = [("user", [{"text": "Tide?"}]), ("assistant", call), ("tool", result)]

    def span(number, sent, reply, **attributes):
        events = [(f"gen_ai.{role}.message", "content", parts) for role, parts in sent]
        events.append(("gen_ai.choice", "message", reply))
        return {
            "context": {"trace_id": "1", "span_id": str(number)},
            "start_time": f"2026-05-11T09:20:0{number}Z",
            "attributes": attributes or {"gen_ai.request.model": "m"},
            "events": [{"name": n, "attributes": {key: json.dumps(v)}} for n, key, v in events],
        }

    tool = span(2, history[2:], [{"text": "6"}], **{"gen_ai.operation.name": "execute_tool"})
    assert lines([span(1, history[:1], call), tool, span(3, history, [{"text": "At six."}])]) == [
        "User: Tide?",
        'Assistant: [call: tides {"port": "Oban"}]',
        'tides: {"high": 6}',
        "Assistant: At six.",
    ]


def test_cline_may_write_its_calls_as_xml_and_the_users_answer_inside_a_result():
    def user(*texts):
        texts = (*texts, "<environment_details>\nNo tabs\n</environment_details>")
        return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}

    def reply(tool, name, value):
        return {
            "role": "assistant",
            "content": f"Next.\n<{tool}>\n<{name}>{value}</{name}>\n</{tool}>",
        }

    messages = [
        user("<task>\nFix it\n</task>"),
        reply("read_file", "path", "a.py"),
        user("[read_file for 'a.py'] Result:", "x = 1"),
        reply("ask_followup_question", "question", "Which?"),
        user("[ask_followup_question for 'Which?'] Result:", "<answer>\nBoth\n</answer>"),
    ]
    assert lines(messages) == [
        "User: Fix it",
        'Assistant: Next. [call: read_file {"path": "a.py"}]',
        "read_file: x = 1",
        'Assistant: Next. [call: ask_followup_question {"question": "Which?"}]',
        "ask_followup_question: (no text)",
        "User: Both",
    ]


def test_gemini_clis_lines_amend_and_rewind_earlier_ones():
    response = {"functionResponse": {"id": "c", "name": "ls", "response": {"output": "a.py"}}}
    asks = {"id": "2", "type": "gemini", "content": "", "tokens": {"input": 90, "output": 4}}
    log = [
        {"sessionId": "s", "projectHash": "p"},
        {"id": "1", "type": "user", "content": "List"},
        asks,
        asks | {"toolCalls": [{"id": "c", "name": "ls", "args": {}, "result": [response]}]},
        {"id": "3", "type": "user", "content": [response]},
        {"$set": {"lastUpdated": "2026-05-11"}},
        {"id": "4", "type": "user", "content": "Oops"},
        {"$rewindTo": "4"},
    ]
    assert lines(log) == ["User: List", "Assistant: [call: ls {}]", "ls: a.py"]


def test_the_ai_sdks_other_forms_of_call():
    call = {"toolCallId": "c", "toolName": "tides"}
    invoked = call | {"state": "result", "args": {"port": "Oban"}, "result": "High"}
    returned = call | {"type": "tool-result", "output": {"type": "text", "value": "High"}}
    for messages in (
        [{"role": "assistant", "content": "", "toolInvocations": [invoked]}],
        [{"role": "assistant", "parts": [{"type": "tool-invocation", "toolInvocation": invoked}]}],
        [
            {
                "role": "assistant",
                "content": [call | {"type": "tool-call", "input": invoked["args"]}],
            },
            {"role": "tool", "content": [returned]},
        ],
    ):
        expected = ['Assistant: [call: tides {"port": "Oban"}]', "tides: High"]
        assert lines([ASKED, *messages])[1:] == expected


def test_bedrock_counts_cached_tokens_beside_the_input():
    usage = {"inputTokens": 900, "outputTokens": 5, "cacheReadInputTokens": 40}
    reply = {"output": {"message": {"role": "assistant", "content": [{"text": "Yes."}]}}}
    request = {"modelId": "nova", "messages": [ASKED]}
    turn = load({"request": request, "response": reply | {"usage": usage}}).scenarios[0].turns[1]
    assert (turn.text, turn.model, turn.usage) == (
        "Yes.",
        "nova",
        Usage(plain=900, read=40, output=5),
    )


def test_mini_swe_agents_rebuke_is_not_the_users_word():
    messages = [
        ASKED,
        {"role": "assistant", "content": "```bash\nls\n```\n```bash\npwd\n```"},
        {"role": "user", "content": "Please always provide EXACTLY ONE action."},
        {"role": "assistant", "content": "```bash\nls\n```"},
        {"role": "user", "content": "The last command timed out."},
    ]
    run = {"trajectory_format": "mini-swe-agent-1", "messages": messages}
    (scenario,) = load(run | {"info": {"exit_status": "LimitsExceeded"}}).scenarios
    assert [turn.role for turn in scenario.turns] == ["user", "assistant", "assistant", "tool"]
    assert scenario.turns[2].calls == (Call("bash", '{"command": "ls"}'),)
    assert scenario.succeeded is False


def test_requests_chained_by_their_responses_are_one_conversation():
    (scenario,) = load_path(AGENTS / "responses_log.jsonl").scenarios
    speakers = ["User", "Assistant", "look", "Assistant", "User", "Assistant"]
    assert [turn.speaker for turn in scenario.turns] == speakers
    assert (scenario.written_by, scenario.trimmed) == ("openai-responses", False)


@pytest.mark.parametrize("has_responses", [True, False])
@pytest.mark.parametrize(
    ("trim", "trimmed"),
    [
        (lambda history: history, False),
        (lambda history: history[-3:], True),
        (lambda history: history[:1] + history[1:][-4:], True),
        (lambda h: [m | {"content": "[cut]"} if m in h[2:-3:2] else m for m in h], True),
    ],
    ids=["whole", "window", "first and window", "cleared"],
)
def test_trimmed_requests_with_an_id_are_one_conversation_each(trim, trimmed, has_responses):
    roles = ("user", "assistant")
    chats = {k: [{"role": roles[n % 2], "content": f"{k}{n}"} for n in range(12)] for k in "ab"}
    log = [
        {"conversation_id": key, "messages": trim(chat[:end])}
        | ({"response": {"choices": [{"message": chat[end]}]}} if has_responses else {})
        for end in range(1, 12, 2)
        for key, chat in chats.items()
    ]
    scenarios = load(log).scenarios
    expected = [[f"{key}{n}" for n in range(11 + has_responses)] for key in "ab"]
    assert [[turn.text for turn in each.turns] for each in scenarios] == expected
    assert {each.trimmed for each in scenarios} == {trimmed}


def test_a_response_that_is_a_bare_message_keeps_its_calls():
    call = {"id": "c1", "function": {"name": "tides", "arguments": "{}"}}
    request = {"messages": [{"role": "user", "content": "Tide?"}]}
    response = {"role": "assistant", "content": None, "tool_calls": [call]}
    assert lines({"request": request, "response": response}) == [
        "User: Tide?",
        "Assistant: [call: tides {}]",
    ]


def test_a_call_on_the_side_does_not_make_a_log_trimmed():
    chat = [{"role": ("user", "assistant")[n % 2], "content": str(n)} for n in range(6)]
    histories = (chat[:3], [ASKED], chat[:5])
    (scenario,) = load([{"conversation_id": "a", "messages": each} for each in histories]).scenarios
    assert not scenario.trimmed


def test_records_with_one_id_that_each_end_in_their_reply_are_one_conversation():
    chat = [{"role": ("user", "assistant")[n % 2], "content": str(n)} for n in range(8)]
    log = [{"conversation_id": "a", "messages": chat[:end][-4:]} for end in (2, 4, 6, 8)]
    assert [line[-1] for line in lines(log)] == list("01234567")


@pytest.mark.parametrize("file", ["langgraph_summarised.json.gz", "spans_summarised.jsonl.gz"])
def test_langchains_summaries_are_compactions_and_no_turns(file):
    (scenario,) = load_path(AGENTS / file).scenarios
    assert [turn.role for turn in scenario.turns] == ["user", "assistant", "tool", "assistant"] * 4
    assert [turn.number for turn in scenario.turns if turn.compaction] == [8, 12, 16]
    assert scenario.trimmed


def test_a_codex_revert_continues_its_session_and_still_pays_for_what_it_took_back():
    (scenario,) = load_path(AGENTS / "codex_reverted").scenarios
    texts = ["The ticket is OPS-77123.", "Noted.", "Close the ticket.", ""]
    assert [turn.text for turn in scenario.turns] == texts
    assert recorded([scenario])[:2] == (3, 27250)


def test_a_codex_sub_agent_inherits_its_parents_turns():
    parent, child = load_path(AGENTS / "codex_subagent_copy.zip").scenarios
    assert (child.session_key, child.sub_agent) == (parent.session_key, True)
    own = [turn.text for turn in child.turns if turn.role == "assistant" and not turn.inherited]
    assert (own, recorded([parent, child])[0]) == (["Every part passed."], 7)


def test_a_zstandard_file_is_read(tmp_path):
    plain = AGENTS / "claude_code_fast_mode.jsonl"
    (tmp_path / "a.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    (scenario,) = load_path(tmp_path).scenarios
    assert scenario == load_path(plain).scenarios[0]
    assert [turn.usage.fast for turn in scenario.turns[1::2]] == [True, True]


def test_iterations_that_the_totals_leave_out_are_requests_of_their_own():
    (advised,) = load_path(AGENTS / "claude_code_advisor.jsonl").scenarios
    assert advised.side_requests == (("claude-opus-4-6", Usage(plain=8300, output=1500)),)
    (compacted,) = load_path(AGENTS / "server_compaction.json").scenarios
    assert recorded([compacted]) == (2, 203_000, 0, 0, 4500)
    compaction = compacted.turns[1].compaction
    assert (compaction.tokens_before, compaction.summary_tokens) == (180_000, 3500)


def test_output_that_was_logged_before_it_was_counted_is_estimated():
    imported = load_path(AGENTS / "claude_code_placeholder_output.jsonl")
    assert 488 <= recorded(imported.scenarios)[-1] <= 1500
    assert "estimated" in imported.receipt.warnings[0]


def test_a_sub_agent_in_its_parents_file_counts_once(tmp_path):
    log = (AGENTS / "claude_code_subagent_progress.jsonl").read_text()
    (tmp_path / "parent.jsonl").write_text(log)
    assert recorded(load_path(tmp_path).scenarios)[:4] == (4, 7, 23100, 24010)
    relayed = [line for line in map(json.loads, log.splitlines()) if "data" in line]
    own = [line | line["data"]["message"] | {"data": 0, "agentId": "a1b2c3d"} for line in relayed]
    (tmp_path / "agent.jsonl").write_text("\n".join(map(json.dumps, own)))
    scenarios = load_path(tmp_path).scenarios
    assert recorded(scenarios)[:4] == (4, 7, 23100, 24010)
    assert sorted(each.sub_agent for each in scenarios) == [False, True]
    assert len({each.session_key for each in scenarios}) == 1


def test_langfuses_writes_count_once_when_it_gives_their_lifetimes_too():
    usage = {"input": 5, "output": 9, "cache_creation_input_tokens": 700}
    usage |= {"input_cache_creation_5m": 300, "input_cache_creation_1h": 400}
    step = {"traceId": "t", "type": "GENERATION", "startTime": "2026-05-11T09:20:00Z"}
    (scenario,) = load([step | {"input": "Hi", "output": "Yes", "usageDetails": usage}]).scenarios
    assert scenario.turns[1].usage == Usage(plain=5, written=300, written_1h=400, output=9)
