import json
import pickle
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.edit import Question, edited
from memdash.conversation.parse import parse_scenario
from memdash.core import MemdashError, Usage
from memdash.replay.spec import Spec
from memdash.report import findings
from memdash.report.budget import suitable_budget
from memdash.report.caveats import caveats
from memdash.report.document import run_document
from memdash.scoring.summary import by_memory, rates_by_type, summarise
from memdash.store.run_format import decode, encode
from memdash.sweep.compare import ask, run_benchmark
from tests.logs import calls, log, order_desk, result, user

SPEC = Spec(("history", "window"), 200)


@pytest.fixture(scope="module")
def run():
    desk, start = order_desk(20), datetime(2026, 3, 2)
    dated = tuple(replace(t, at=start + timedelta(hours=5 * t.number)) for t in desk.turns)
    return run_benchmark([replace(desk, entries=dated)], SPEC)


def test_a_memory_holds_every_turn_before_the_message_and_no_reader_answers():
    desk = order_desk(1)
    first, _ = run_benchmark([desk], Spec(("history",))).outcomes
    assert first.context == tuple(turn.line for turn in desk.turns[:4])
    assert (first.turn, first.question, first.needs) == (6, "Yes, please.", ("ORD-7000",))
    assert (first.evidence_found, first.answer, first.correct) == (True, None, None)


def test_a_test_passes_only_when_its_values_are_in_the_context(run):
    for outcome in run.outcomes:
        absent = tuple(v for v in outcome.needs if v not in "\n".join(outcome.context))
        assert outcome.missing == absent
        assert ("values" in outcome.lost) == bool(absent)
        assert outcome.evidence_found == (not outcome.lost)
    assert {each.cause for each in by_memory(run)["window"]} >= {None, "not_stored"}
    assert summarise(run)["history"].evidence.share == 1


def test_calls_decide_and_replies_are_reported_apart(run):
    summary, types = summarise(run)["window"], rates_by_type(run, "evidence")
    assert summary.evidence == types["tool-argument"]["window"]
    assert summary.reply_values == types["reply-value"]["window"]
    assert (summary.evidence.total, summary.reply_values.total) == (20, 20)
    assert "not sufficient" in findings.method(run)


def test_a_window_passes_near_values_and_fails_far_ones(run):
    tests = [each for each in run.outcomes if each.memory == "window" and not each.aside]
    tests.sort(key=lambda each: each.distance)
    assert (len(tests), tests[0].evidence_found, tests[-1].evidence_found) == (20, True, False)


def test_a_written_query_with_needs_is_scored_the_same_way():
    turns = [{"speaker": "A", "text": text} for text in ("Gate B12.", "Seat 140C.")]
    query = {"speaker": "A", "text": "Where?", "turn_type": "query", "needs": ["B12", "40C"]}
    run = run_benchmark([parse_scenario({"turns": [*turns, query]})], Spec(("history",)))
    (outcome,) = run.outcomes
    assert (outcome.evidence_found, outcome.evidence_share) == (False, 0.5)
    assert (outcome.missing, outcome.correct) == (("40C",), None)


def test_written_questions_keep_their_numbers_among_the_tests():
    desk = edited(order_desk(1), [Question("Which order?", 5, (3,))])
    run = run_benchmark([desk], Spec(("history",), hindsight=True))
    assert [(each.turn, each.hindsight) for each in run.outcomes] == [
        (7, True),
        (6, False),
        (9, True),
    ]
    assert len(ask(desk, "Which?", run.spec)) == 1


def test_the_article_has_no_hindsight_tests():
    assert (
        not run_benchmark([order_desk(1)], Spec(("history",), protocol="article")).outcomes[0].needs
    )
    with pytest.raises(MemdashError, match="fair protocol"):
        run_benchmark([order_desk(1)], Spec(protocol="article", hindsight=True))


def test_full_history_takes_space_in_step_with_the_log():
    short, long = (run_benchmark([order_desk(n)], Spec(("history",))) for n in (50, 200))
    assert len(pickle.dumps(long)) < 4.5 * len(pickle.dumps(short))
    assert len(pickle.dumps(decode(encode(long)))) < 4.5 * len(pickle.dumps(decode(encode(short))))


def test_a_run_survives_saving(run):
    (desk,) = run.scenarios
    usage = Usage(plain=3, read=90, output=7)
    turns = (replace(desk.turns[0], model="m", usage=usage), *desk.turns[1:])
    desk = replace(desk, entries=turns, tools=("{}",), side_requests=(("m", usage),))
    run = replace(run, scenarios=(replace(desk, dropped_tests=(6,), struck=(("a", "B", "c"),)),))
    assert decode(encode(run)) == run


def test_json_with_and_without_contexts(run):
    whole, lean = (json.loads(json.dumps(run_document(run, contexts=c))) for c in (True, False))
    assert whole["outcomes"][0].pop("context") == list(run.outcomes[0].context)
    assert whole["outcomes"][0] == lean["outcomes"][0]
    assert lean["outcomes"][0]["needs"] == ["ORD-7000"]


def test_long_turns_get_a_larger_budget_and_a_warning():
    coding = log(user("Fix it."), *[calls(), result("line of code\n" * 400)] * 20)
    assert (suitable_budget(bundled_scenarios()), suitable_budget([coding])) == (256, 16384)
    notes = [caveats(run_benchmark([coding], Spec(("window",), b))) for b in (256, 8000)]
    assert ["Try a budget of 16,384" in " ".join(each) for each in notes] == [True, False]


@pytest.mark.parametrize("suggested", [True, False])
def test_a_verdict_on_suggested_questions_alone_says_so(suggested):
    questions = [
        Question("Which?", 3, (3,), suggested=True),
        Question("And?", 3, (3,), suggested=suggested),
    ]
    run = run_benchmark([edited(order_desk(1), questions)], replace(SPEC, hindsight=False))
    assert ("favour keyword search" in findings.overall(run).headline) is suggested
