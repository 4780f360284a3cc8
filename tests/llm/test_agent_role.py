"""The role `agent`: a model repeats logged calls from full history and from a memory."""

import json

import pytest

import memdash
from tests.llm.fake import completion, failure
from tests.loops import scripted_log
from tests.provider import SCRIPT, SYSTEM, check_chat

TOOLS = [
    {"name": "look_up", "description": "Describes a crate.", "input_schema": {"type": "object"}}
]
CLEARING = ("--memory", "clearing", "--budget", 570, "--llm", "agent")


def mindful(body):
    """Makes the logged call, unless that is for crate 1 or 0 again and a result is cleared."""
    check_chat(messages := body["messages"])
    step = sum(message["role"] == "assistant" for message in messages)
    if step in (7, 10) and "[result cleared]" in str(messages):
        return completion("Which crate was that?")
    arguments = f'{{ "crate":"CR-{1000 + SCRIPT[step][-1]}" }}'
    call = {"id": "x", "function": {"name": "look_up", "arguments": arguments}}
    return completion(None, "tool_calls", tool_calls=[call])


@pytest.fixture
def log(configured, tmp_path):
    configured.respond = mindful
    path = tmp_path / "log.json"
    path.write_text(json.dumps({"messages": scripted_log(), "tools": TOOLS}))
    return path


def test_it_asks_first_reports_both_rates_and_keeps_the_replies(memdash, configured, log):
    code, _, err = memdash("run", log, *CLEARING)
    assert code == 2 and "12 calls" in err and "--yes" in err and not configured.bodies

    (found,) = json.loads(memdash("run", log, *CLEARING, "--yes", "--json")[1])["confirmations"]
    assert (found["steps"], len(configured.bodies)) == (6, 12)
    assert [found[side]["repeated"] for side in ("from_history", "from_memory")] == [6, 4]
    assert found["from_memory"]["interval"][0] < 4 / 6 < found["from_memory"]["interval"][1]
    assert [step["memory"] for step in found["differing"]] == ["No call: Which crate was that?"] * 2
    assert sum("[result cleared]" in str(body) for body in configured.bodies) == 6
    for body in configured.bodies:
        assert body["messages"][0] == {"role": "system", "content": SYSTEM}
        assert body["tools"][0]["function"]["parameters"] == {"type": "object"}

    code, out, _ = memdash("run", log, *CLEARING)
    assert code == 0 and "67% (4/6)" in out and "CR-1001" in out and len(configured.bodies) == 12


def test_a_larger_sample_pays_only_for_its_new_steps(memdash, configured, log):
    for steps in (2, 3):
        memdash("run", log, *CLEARING, "--yes", "--agent-steps", steps)
        assert len(configured.bodies) == 2 * steps


def test_a_failed_request_counts_for_neither_side(memdash, configured, log):
    too_long = failure(400, "The prompt is too long.")
    configured.respond = lambda body: too_long if len(str(body)) > 7_000 else mindful(body)
    (found,) = json.loads(memdash("run", log, *CLEARING, "--yes", "--json")[1])["confirmations"]
    assert found["failed_steps"] == 6 - found["steps"] > 0 and "too long" in found["finding"]


def test_it_asks_for_what_the_log_lacks(memdash, configured, log, tmp_path):
    log.write_text(json.dumps(scripted_log()[1:]))
    code, _, err = memdash("run", log, *CLEARING, "--yes")
    assert code == 2 and "--agent-system" in err and "--agent-tools" in err
    (system := tmp_path / "system.txt").write_text("Count the bolts.\n", "utf-8-sig")
    (tools := tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    given = ("--agent-system", system, "--agent-tools")
    assert "no JSON list" in memdash("run", log, *CLEARING, *given, system)[2]
    assert not configured.bodies
    assert memdash("run", log, *CLEARING, "--yes", *given, tools)[0] == 0
    assert configured.bodies[0]["messages"][0]["content"] == "Count the bolts."


def test_a_decision_checks_its_choice(configured, log, memdash):
    prices = ("--min-accuracy", 0, "--read-multiplier", 1, "--input-price", 3)
    document = json.loads(memdash("decide", log, *CLEARING, *prices, "--yes", "--json")[1])
    assert document["choice"]["memory"] == document["confirmations"][0]["memory"] == "clearing"
    assert "Only the role agent" in memdash("decide", log, "--llm", "reader")[2]


def test_the_library_needs_yes(configured, log):
    pricing = memdash.Pricing(read_multiplier=1, input_price=3)
    found = memdash.decide(log, memories="clearing", budgets=570, min_accuracy=0, pricing=pricing)
    with pytest.raises(memdash.MemdashError, match="12 calls"):
        found.confirm()
    assert not configured.bodies and found.confirm(yes=True)["from_memory"]["repeated"] == 4
