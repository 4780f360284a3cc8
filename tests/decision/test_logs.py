"""Decisions on agents' logs: the reference, what is ruled out, and what is shown."""

import json
import re
from dataclasses import replace
from html import escape
from pathlib import Path

import pytest

import memdash
from memdash.conversation.write import to_json
from memdash.core import Snippet, Usage
from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.decision.specimen import specimen_of
from memdash.importers.load import load_path
from memdash.replay.spec import Spec
from memdash.report.decision.losses import losses_of
from memdash.report.decision.side_by_side import side_by_side
from memdash.report.decision.words import verdict_of
from memdash.sweep.plan import with_tests
from memdash.sweep.running import try_all
from memdash.text import estimate_tokens
from tests.decision.test_rule import HISTORY, decided
from tests.logs import calls, log, order_desk, result, says, user


def decision_on(scenarios, least=0, pricing=None, **choices):
    pricing = pricing or Pricing()
    plan = plan_for(scenarios, Spec(), pricing, **choices)
    swept = try_all(with_tests(scenarios, plan.spec), plan, jobs=1)
    return Decision(swept, points_of(swept, pricing), Constraints(least))


@pytest.fixture
def desks(tmp_path):
    path = tmp_path / "desks.json"
    path.write_text(to_json([order_desk(6, seed, f"desk {seed}") for seed in range(3)]))
    return path


@pytest.mark.parametrize(("usd", "memory"), [(660, "history"), (650, "clearing")])
def test_a_saving_under_five_per_cent_is_no_reason_to_change(usd, memory):
    decision = decided([HISTORY, ("clearing", 900, 200, usd)])
    assert (decision.verdict, decision.choice.set_up.memory) == ("use", memory)
    assert verdict_of(decision).headline.startswith("Keep what you have") == (memory == "history")


@pytest.mark.parametrize(("error", "memory"), [(0.21, "as-logged"), (0.02, "clearing")])
def test_nor_is_a_saving_under_the_error_of_the_modelled_bill(error, memory):
    decision = decided([HISTORY, ("as-logged", None, 200, 500), ("clearing", 900, 200, 440)])
    history, logged, clearing = decision.points
    decision = replace(decision, points=(history, replace(logged, bill_error=error), clearing))
    assert decision.choice.set_up.memory == memory
    assert ("21% off" in verdict_of(decision).reason) == (memory == "as-logged")


def test_as_logged_has_the_logs_compactions_and_is_the_reference():
    desk, turns, prompt = order_desk(12), [], 2_000
    for turn in desk.turns:
        prompt = 2_100 if turn.number == 49 else prompt
        usage = Usage(plain=prompt, output=9) if turn.role == "assistant" else None
        turns.append(replace(turn, usage=usage, model=usage and "gpt-5"))
        prompt += 9 * estimate_tokens(turn.line) // 4
    decision = decision_on([replace(desk, entries=tuple(turns))], memories=["window"], budgets=[99])
    logged = decision.reference
    assert (logged.set_up.memory, logged.share, logged.bill.caching) == ("as-logged", 1, "off")
    assert logged.bill.peak_prompt < 0.8 * decision.history.bill.peak_prompt
    assert logged.bill_error < 0.02


class LastTurn:
    def __init__(self):
        self.last = []

    def observe(self, turn):
        self.last = [Snippet.of(turn)]

    def recall(self, question):
        return self.last

    def contents(self):
        return self.last


def test_what_loses_the_task_is_never_recommended_however_little_is_asked(desks):
    free_cache = memdash.Pricing(read_multiplier=1, output_price=0, input_price=1)
    found = memdash.decide(
        desks, memories=LastTurn, budgets=200, min_accuracy=0, pricing=free_cache
    )
    history, cheap = found.to_dict()["points"]
    assert cheap["monthly_usd"] < history["monthly_usd"] / 2
    assert (cheap["excluded"], found.choice["memory"]) == ("Loses the task", "history")
    assert "LastTurn at 200 tokens is never recommended" in found.finding


def test_the_default_minimum_is_higher_on_hindsight_tests(desks):
    asked = {"memories": "window", "budgets": 200}
    least = [
        memdash.decide(desks, hindsight=each, **asked).to_dict()["constraints"]["min_accuracy"]
        for each in (None, False)
    ]
    assert least == [90, 80]


def test_a_plug_in_that_fails_once_scores_the_same_in_compare_and_decide():
    class Flaky(LastTurn):
        def observe(self, turn):
            self.last = [Snippet.of(turn), *self.last]

        def recall(self, question):
            if question.startswith("Who"):
                raise KeyError("index")
            return self.last

    said = [{"speaker": "Ann", "text": f"Gate {name} is open.", "fact_id": name} for name in "ABC"]
    asked = [
        {"speaker": "Bob", "text": text, "required_fact_ids": ["A"]}
        for text in ("Which?", "Who knows?", "And?", "So?")
    ]
    source = {"turns": [*said, *asked]}
    compared = memdash.compare(source, memories=Flaky).summary.evidence_found["Flaky"]
    point = memdash.decide(source, memories=Flaky, budgets=256).to_dict()["points"][1]
    assert (compared, point["accuracy"], point["excluded"]) == (0.75, 0.75, None)


def test_a_memory_that_needs_a_model_is_billed_for_it():
    decision = decision_on([order_desk(12)], memories=["compaction", "window"], budgets=[400])
    assert [each.bill.usd_by_kind["upkeep"] > 0 for each in decision.points] == [False, True, False]


def test_the_headline_names_the_volume_the_model_and_the_conversations_with_tests():
    idle = log(user("Hi."), calls(), result("ok"), says("Hello."), name="idle")
    decision = decision_on([order_desk(4), idle], memories=["window"], budgets=[300])
    headline = verdict_of(decision).headline
    assert "1 conversation with tests (of 2)" in headline
    assert "10,000 sessions a month on claude" in headline


def test_the_gravest_losses_come_first_and_are_of_different_tools():
    turns = [user("Hi."), calls("find"), result("Order ORD-48213. " + "Packed well. " * 50)]
    for tool in ("calculate", "calculate", "get_order", "cancel_order", "cancel_order"):
        turns += [says("Well?"), user("Go on."), calls(tool, order_id="ORD-48213"), result("ok")]
    decision = decision_on([log(*turns)], memories=["window"], budgets=[20])
    examples = losses_of(replace(decision, points=decision.points[1:])).examples
    tools = [each.what.rpartition(" ")[2] for each in examples]
    assert tools == ["cancel_order.", "calculate.", "get_order."]


def test_one_whole_request_stands_beside_the_logged_one():
    desk = order_desk(12)
    desk = replace(desk, entries=(replace(desk.turns[0], text="<b>Help</b>"), *desk.turns[1:]))
    decision = decision_on([desk], memories=["ranked"], budgets=[400])
    specimen = specimen_of(decision)
    outcomes = memdash.compare(json.loads(to_json([desk])), memories="ranked", budget=400).outcomes
    scored = outcomes[outcomes.turn == specimen.query.number].iloc[0]
    assert [each.text for each in specimen.sent[:-1]] == list(scored.context)
    assert [each.text for each in specimen.logged] == [
        t.line for t in desk.turns[: scored.turn - 1]
    ]
    shown = side_by_side(specimen, decision).html
    assert "&lt;b&gt;Help" in shown and "left out" in shown
    assert "ORD-" not in repr(side_by_side(specimen, decision, text=False))


def test_the_lines_that_a_chat_sends_are_not_folded_away():
    chat = load_path(Path(__file__).parents[2] / "scenarios/db_outage.json").scenarios
    decision = decision_on(chat, memories=["graph"], budgets=[64])
    specimen = specimen_of(decision)
    html = side_by_side(specimen, decision).html
    unfolded = re.sub(r"<details><summary>\d+ more messages.*?</details>", "", html, flags=re.S)
    assert len(unfolded) < len(html) / 2 and "more of the request" not in html
    assert all(escape(line.text) in unfolded for line in specimen.sent)
