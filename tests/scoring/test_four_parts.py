"""The stupidest things that could pass a hindsight test must not."""

import re
from dataclasses import replace

import pytest

from memdash.core import Snippet
from memdash.library.choice import chosen_spec
from memdash.memories import registry
from memdash.memories.options import MemoryKind
from memdash.memories.trimmed import TrimmedHistory
from memdash.replay.spec import Spec
from memdash.sweep.compare import run_benchmark
from tests.logs import calls, log, order_desk, result, says, user

REFUND = log(
    user("Never refund to a card."),  # 1
    calls("find", mail="ana@shop.org"),
    result({"order": "ORD-48213", "paid": "by voucher"}),
    says("I found your order."),
    user("Refund it."),  # 5
    calls("policy"),
    result("Refunds go back the way they came."),
    calls("clock"),
    result("It is noon, and the desk is open until five."),
    calls("refund", order_id="ORD-48213"),  # 10
)


def last_outcome(monkeypatch, change, scenario=REFUND):
    class Changed(TrimmedHistory):
        def observe(self, turn):
            self.append(turn)

        def request(self, question):
            return change(self.contents(), self.dialogue)

    kind = MemoryKind("changed", "Changed", "", Changed, is_policy=True, sized_by_budget=True)
    monkeypatch.setitem(registry._registered, "changed", kind)
    return run_benchmark([scenario], Spec(("changed",))).outcomes[-1]


def without(*numbers):
    return lambda messages, _: [each for each in messages if each.turn.number not in numbers]


def cleared(number, text="[gone]"):
    return lambda messages, dialogue: [
        dialogue.replaced(number, text) if each.turn.number == number else each for each in messages
    ]


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (without(), ()),
        (cleared(7), ()),
        (without(5), ("task",)),
        (without(4), ("thread",)),
        (without(6, 7), ("thread",)),
        (cleared(3), ("values", "source")),
        (cleared(3, "ORD-48213"), ("source",)),
        (cleared(9), ("source",)),
    ],
)
def test_each_part_is_missed_when_it_is_gone(monkeypatch, change, lost):
    outcome = last_outcome(monkeypatch, change)
    assert (outcome.lost, outcome.evidence_found) == (lost, not lost)
    assert (outcome.evidence_share == 1) == (not lost)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (without(1), "leads"),
        (without(2), "does not follow its call"),
        (without(7), "has no result"),
        (without(9), "has no result"),
        (lambda m, _: [*m[:2], Snippet("A note.", ()), *m[2:]], "does not follow its call"),
        (lambda m, _: [], "empty"),
    ],
)
def test_a_request_that_no_provider_would_take_fails(monkeypatch, change, why):
    outcome = last_outcome(monkeypatch, change)
    assert (outcome.evidence_found, outcome.cause) == (False, "invalid_request")
    assert why in outcome.error


def test_what_is_wrong_with_the_log_itself_is_no_fault_of_a_memory():
    turns = [says("Hello!"), result("A stray result."), calls("never_answered"), user("Go on.")]
    turns += [calls("slow"), user("Hurry."), result("Order ORD-48213") | {"speaker": "slow"}]
    turns += [says("Here."), user("Refund it."), calls(order_id="ORD-48213")]
    run = run_benchmark([log(*turns)], Spec(("history", "working-set", "ranked"), 70))
    assert [each.evidence_found for each in run.outcomes] == [True] * 3


def test_a_bare_list_of_ids_passes_nothing():
    class OnlyIds:
        def __init__(self):
            self.seen = {}

        def observe(self, turn):
            self.seen |= dict.fromkeys(re.findall(r"ORD-\d+", turn.line), turn.number)

        def recall(self, question):
            return [Snippet(text, (turn,)) for text, turn in self.seen.items()]

        def contents(self):
            return self.recall("")

    spec = replace(
        chosen_spec([OnlyIds, "window+tests.memories.plugins.samples:Newest"], {}), budget=9000
    )
    outcomes = run_benchmark([order_desk(5)], spec).outcomes
    ids, windowed = outcomes[:10], outcomes[10:]
    assert not any(each.missing for each in ids)
    assert all({"task", "source"} <= set(each.lost) and not each.error for each in ids)
    assert all(each.evidence_found for each in windowed)


def test_an_edit_fails_once_the_lines_that_it_quotes_are_cleared(monkeypatch):
    line = "if basket.weight > limit and not member:"
    turns = user("Let members skip it."), calls("open"), result(f"# till\n{line}\n    refuse()")
    scenario = log(*turns, calls("lint"), result("clean"), calls("edit", old=line, new="if guest:"))
    assert last_outcome(monkeypatch, without(), scenario).evidence_found
    assert last_outcome(monkeypatch, cleared(3), scenario).lost == ("values", "source")
