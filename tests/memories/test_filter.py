"""A team's own trimming, and the frameworks', as contestants."""

import json

import pytest

import memdash
from memdash import Filter
from memdash.chat import chat_messages
from memdash.importers.load import load_bytes
from memdash.library.choice import chosen_spec
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp
from memdash.replay.steps import Replay
from tests.loops import needs, scripted_log
from tests.provider import SYSTEM, said

LOG = {"messages": scripted_log()}


def outcomes(function):
    return memdash.compare(LOG, memories={"mine": Filter(function)}).outcomes


def requests(function, log=LOG):
    (scenario,) = load_bytes(json.dumps(log).encode(), "log.json").scenarios
    spec, set_up = chosen_spec({"mine": Filter(function)}, {}), SetUp("mine", None)
    return [step.requests[set_up] for step in Replay(scenario, [set_up], spec, Parts()).steps()]


def test_a_filter_that_changes_nothing_scores_and_costs_as_full_history():
    rebuilt = Filter(lambda messages: json.loads(json.dumps(messages)))
    result = memdash.compare(LOG, memories=["history", rebuilt], budget=8)
    figures = result.summary.join(result.cost())[["evidence_found", "tokens", "monthly_usd"]]
    assert figures.iloc[0].tolist() == figures.iloc[1].tolist() and figures.iloc[0, 0] == 1


def test_what_it_returns_is_the_request_even_if_it_edits_in_place():
    returned = []

    def edit(messages):
        assert messages[0]["content"] == SYSTEM and "~" not in str(messages)
        for message in messages[2:-1]:
            message["content"] = [{"type": "text", "text": f"~{message['content'][:20]}"}]
            for call in message.get("tool_calls", ()):
                call["function"]["arguments"] = "{}"
        messages.append({"role": "user", "content": "~ Hurry."})
        returned.append(said({"messages": messages}))
        return messages

    sent = [said({"messages": chat_messages(each.messages)}) for each in requests(edit)]
    assert sent == returned and len(sent) == 12


def test_an_id_that_a_log_uses_twice_is_no_invalid_request():
    log = json.loads(
        json.dumps(LOG).replace("call_2_0", "call_0_0").replace("call_7_0", "call_0_0")
    )
    blank = Filter(lambda ms: [m | {"content": "Gone."} if m["role"] == "tool" else m for m in ms])
    causes = set(memdash.compare(log, memories=[blank]).outcomes["cause"])
    assert causes and "invalid_request" not in causes


@pytest.mark.parametrize(
    "trim",
    [
        lambda messages: messages[-3:],
        lambda messages: [each for each in messages if each["role"] != "tool"],
        lambda messages: [],
    ],
)
def test_an_invalid_request_is_shown_as_one(trim):
    assert "invalid_request" in set(outcomes(trim)["cause"])


def test_a_lost_task_is_shown_as_one():
    found = outcomes(lambda messages: [{"role": "user", "content": "Go on."}, *messages[2:]])
    assert all("task" in lost for lost in found["lost"]) and not found["evidence_found"].any()
    reworded = outcomes(lambda m: [m[1] | {"content": f"Task: {m[1]['content']}"}, *m[2:]])
    assert reworded["evidence_found"].all()


@pytest.mark.parametrize(
    ("broken", "problem"),
    [(lambda _: 1 / 0, "ZeroDivision"), (lambda _: None, "not a list"), (lambda _: ["Hi"], "role")],
)
def test_a_broken_filter_gets_errors(broken, problem):
    found = outcomes(broken)
    assert set(found["cause"]) == {"error"} and problem in found["error"][0]


def test_only_a_function_with_a_budget_is_swept():
    seen = set()
    sized = Filter(lambda messages, budget: seen.add(budget) or messages)
    memories = {"sized": sized, "fixed": Filter(list)}
    points = memdash.decide(LOG, memories=memories, budgets=[100, 200]).to_dict()["points"]
    tried = [(point["memory"], point["budget"]) for point in points if point["memory"] != "history"]
    assert tried == [("sized", 100), ("sized", 200), ("fixed", None)] and seen == {100, 200}


def test_a_written_question_is_the_last_message():
    turns = [
        {"speaker": "Ann", "text": "Billing is with Team Sedge.", "fact_id": "f"},
        {"speaker": "Bo", "text": "Noted."},
        {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["f"]},
    ]
    memories = {"all": Filter(list), "last": Filter(lambda messages: messages[-2:])}
    found = memdash.compare(turns, memories=memories).outcomes
    assert found["evidence_found"].tolist() == [True, False]
    assert list(found["context"][1]) == ["Bo: Noted."]


def test_the_frameworks_trimmers_lose_what_they_are_known_to_lose():
    needs("langchain"), needs("agents")
    names = ["langchain-trim", "langchain-clear", "agents-trimmer"]
    found = memdash.compare(LOG, memories=names, budget=300).outcomes.groupby("memory")
    trim, clear, trimmer = map(found.get_group, names)
    assert "invalid_request" in set(trim["cause"])  # a tool loop above its limit leaves nothing
    assert any("source" in lost for lost in clear["lost"]) and "task" not in str([*clear["lost"]])
    assert trimmer["evidence_found"].all()  # it waits for a third message from the user
