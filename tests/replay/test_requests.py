"""Every built-in memory's requests in an agent's loop, checked by rules of this file's own."""

import json
import random

import pytest

from memdash.core import Call, Message
from memdash.memories.registry import memory_kinds
from memdash.replay.frame import RECALLED
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay
from memdash.sweep.compare import request_logs, run_benchmark
from memdash.text import estimate_tokens
from tests.logs import calls, log, order_desk, result, says, user

NAMES = [
    name
    for name, kind in memory_kinds().items()
    if kind.framed and not kind.needs_embeddings and kind.recalls_with in (None, "ranked")
]


def random_log(seed):
    chance, turns = random.Random(seed), []
    for round_ in range(5):
        turns.append(user(f"Look into shipment SH-{4100 + round_} for me."))
        for _ in range(chance.randrange(4)):
            ids = [f"c{len(turns)}-{each}" for each in range(chance.choice([1, 1, 3]))]
            asked = (Call("track", json.dumps({"id": f"SH-{4100 + round_}"}), each) for each in ids)
            turns.append(says(chance.choice(["", "Checking."])) | {"calls": tuple(asked)})
            chance.shuffle(ids)
            for each in ids:
                text = f"Shipment SH-{4100 + round_} is on its way. " * chance.choice([1, 9, 200])
                turns.append(result(text) | {"call_id": each})
        turns.append(says(f"Round {round_} is done."))
    return log(*turns)


def requests_of(scenario, name, budget):
    set_up = SetUp(name, budget)
    for step in Replay(scenario, [set_up], Spec(), Parts()).steps():
        yield step.exchange, step.requests[set_up]


def assert_valid(messages):
    assert not isinstance(messages[0], Message) or messages[0].turn.role == "user"
    waiting = set()
    for message in messages:
        if isinstance(message, Message) and message.turn.role == "tool":
            waiting.remove(message.turn.call_id)
        else:
            assert not waiting
            waiting = (
                {each.id for each in message.turn.calls} if isinstance(message, Message) else set()
            )
    assert not waiting


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("budget", [20, 400, 3000])
def test_a_request_is_valid_and_has_the_task_and_the_thread(name, budget):
    scenario = random_log(budget)
    for exchange, request in requests_of(scenario, name, budget):
        assert request.error is None
        assert_valid(request.messages)
        lines, before = (
            [each.text for each in request.messages],
            scenario.turns[: exchange.reply.number - 1],
        )
        replies = [each.number for each in before if each.role == "assistant" and not each.calls]
        own = [each for each in before[max(replies, default=1) - 1 :] if each.role == "assistant"]
        for turn in (*own, *(each for each in before if each.role == "user")):
            assert turn.line in lines
        assert lines[-1] == exchange.messages[-1].line
        assert request.tokens == estimate_tokens("\n".join(lines))


@pytest.mark.parametrize(
    "name", [n for n in NAMES if n not in ("history", "clearing", "working-set")]
)
def test_the_budget_holds_unless_the_task_and_the_thread_pass_it(name):
    scenario = random_log(1)
    bare = [
        estimate_tokens("\n".join(each.context)) for _, each in requests_of(scenario, "window", 1)
    ]
    for (_, request), least in zip(requests_of(scenario, name, 700), bare, strict=True):
        assert estimate_tokens("\n".join(request.context)) <= max(700, least)


def test_what_is_scored_is_what_is_billed_and_a_lost_source_is_fetched_again():
    spec = Spec(("history", "ranked", "window", "clearing", "working-set", "window+bm25"), 300)
    run = run_benchmark([order_desk(12)], spec)
    for sent in request_logs(run.scenarios, spec):
        outcomes = [each for each in run.outcomes if each.memory == sent.memory]
        for outcome in outcomes:
            first, *again = sent.requests.body[sent.requests.turn == outcome.turn - 1]
            assert first == outcome.tokens
            assert len(again) == (not outcome.evidence_found)
            assert all(each > first for each in again)
        assert bool(sent.fetches) == (sent.memory != "history")


def found_among_others(name, record, others=30):
    turns = [user("Find my order."), calls("find", mail="ana@shop.org"), result(record)]
    turns += [says("I have W88213."), user("And the stock?")]
    for number in range(others):
        turns += [calls("stock", shelf=number), result(f"Shelf {number} is tidy and full. " * 8)]
    turns += [says("All is in stock."), user("Check W88213."), says("W88213 is a kettle.")]
    turns += [user("Yes, go ahead."), calls("refund", order_id="W88213")]
    return run_benchmark([log(*turns)], Spec((name,), 400)).outcomes[-1]


@pytest.mark.parametrize("name", ["ranked", "graph", "window+ranked"])
def test_a_step_gets_the_whole_record_that_is_in_use_with_its_call(name):
    record = {"order_id": "W88213", "items": [{"id": n, "note": "wrap it well"} for n in range(20)]}
    outcome = found_among_others(name, record)
    assert outcome.evidence_found
    assert f"lookup: {json.dumps(record)}" in outcome.context
    assert (RECALLED in outcome.context) == name.startswith("window+")


def test_a_long_result_is_sent_as_an_excerpt():
    text = "Nothing of note is here. " * 300 + "The kettle is order W88213. " + "Nor here. " * 300
    turns = user("Hi."), calls(), result(text), says("OK."), user("Refund the kettle order.")
    *_, (_, request) = requests_of(log(*turns, says("Yes.")), "bm25", 200)
    assert "The kettle is order W88213." in request.context[2]
    assert request.context[2].endswith("[…]")


@pytest.mark.parametrize(("fields", "kept"), [({}, False), ({"tools": ("{}",)}, True)])
def test_an_agents_run_keeps_its_task_even_if_it_made_no_call(fields, kept):
    talk = [
        user("Never use red."),
        *[says("Noted, and thank you."), user("Go on.")] * 9,
        says("OK."),
    ]
    *_, (_, request) = requests_of(log(*talk, **fields), "window", 20)
    assert ("User: Never use red." in request.context) == kept
