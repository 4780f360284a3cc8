from datetime import date, datetime, timedelta

import pytest

from memdash.core import Turn
from memdash.extract import RuleExtractor
from memdash.memories.graph.ledger import Ledger
from tests.memories.graph.talk import graph_of, recalled, standing

OWNED = ("2026-01-05", "Marlin is owned by Team Oak.")


def ledger_of(*lines):
    """Speakers called User and Assistant have those roles."""
    extractor, ledger = RuleExtractor(), Ledger()
    for number, line in enumerate(lines, 1):
        speaker, _, text = line.partition(": ")
        role = speaker.lower() if speaker in ("User", "Assistant") else None
        turn = Turn(number, speaker, text, role=role)
        ledger.observe(turn, extractor.extract(turn))
    return ledger


def holding(ledger):
    return [e.value for e in ledger.around("Marlin", 9) if e.is_listed and not e.negated]


@pytest.mark.parametrize(
    "remark",
    [
        "Three years ago Marlin was owned by Team Elm.",
        "Marlin was owned by Team Elm.",
        "Back in 2019, Team Elm owned Marlin.",
        "Marlin was originally owned by Team Elm.",
        "Team Elm owned Marlin until last spring.",
        "Last year Marlin was handed over to Team Elm.",
        "Marlin was transferred to Team Elm in March 2021.",
        "Marlin used to be owned by Team Elm.",
        "Marlin belonged to Team Elm when I joined.",
    ],
)
@pytest.mark.parametrize("dated", [True, False])
def test_a_remark_about_the_past_leaves_the_present(remark, dated):
    memory = graph_of(*((OWNED, ("2026-01-07", remark)) if dated else (OWNED[1], remark)))
    assert standing(memory) == [("Marlin", "Team Oak")]


@pytest.mark.parametrize(
    ("day", "news"),
    [
        ("2026-01-07", "Marlin was handed over to Team Elm yesterday."),
        ("2026-01-07", "Marlin was transferred to Team Elm last week."),
        ("2026-12-01", "Marlin was transferred to Team Elm six months ago."),
        ("2026-01-07", "As of today, Marlin is owned by Team Elm."),
        ("2026-01-07", "Marlin has been owned by Team Elm since Monday."),
    ],
)
def test_a_change_since_the_fact_was_said_displaces_it(day, news):
    assert standing(graph_of(OWNED, (day, news))) == [("Marlin", "Team Elm")]


@pytest.mark.parametrize(
    ("plan", "day"),
    [
        ("From 1 June 2031, Marlin will be owned by Team Elm.", "2031-06-01"),
        ("Starting next month, Team Elm owns Marlin.", "2026-02-01"),
        ("Team Elm takes over Marlin on 3 March.", "2026-03-03"),
        ("Marlin is being handed over to Team Elm in two weeks.", "2026-01-19"),
        ("Marlin will be owned by Team Elm as of 2026-04-01.", "2026-04-01"),
        ("Next year Marlin will belong to Team Elm.", "2027-01-01"),
        ("Effective Monday, Marlin is owned by Team Elm.", "2026-01-12"),
    ],
)
def test_a_future_change_takes_over_on_its_day(plan, day):
    eve = (date.fromisoformat(day) - timedelta(1)).isoformat()
    lines = OWNED, ("2026-01-07", plan), (eve, "Morning.")
    old, new = graph_of(*lines).facts()
    assert (old.superseded_at, new.tense, new.holds_from.isoformat()) == (None, "future", day)
    assert 1 in recalled(graph_of(*lines), "Who owns Marlin now?")
    old, new = graph_of(*lines, (day, "Morning.")).facts()
    assert (old.superseded_at, new.tense) == (4, "present")


@pytest.mark.parametrize(
    "plan",
    [
        "Marlin will eventually be owned by Team Elm.",
        "Once the audit is over, Marlin will be owned by Team Elm.",
        "Team Elm is going to own Marlin next quarter.",
    ],
)
def test_a_change_with_no_day_never_takes_over(plan):
    assert holding(ledger_of(f"Ana: {OWNED[1]}", f"Bo: {plan}")) == ["Team Oak"]


def test_a_plan_outlasts_a_later_word_on_the_present():
    plan = "2026-01-01", "From 1 June, Marlin will be owned by Team Elm."
    assert standing(graph_of(plan, OWNED, ("2026-06-02", "Hi."))) == [("Marlin", "Team Elm")]


def test_a_withdrawn_plan_never_takes_over():
    plan = "2026-01-07", "From 1 June, Marlin will be owned by Team Elm."
    memory = graph_of(OWNED, plan, ("2026-01-07", "Scratch that."), ("2026-06-02", "Hi."))
    assert standing(memory) == [("Marlin", "Team Oak")]


def test_a_date_that_is_the_value_holds_at_once():
    lines = ("2026-01-05", "The launch is on 3 May."), ("2026-01-06", "The launch moves to 9 May.")
    assert standing(graph_of(*lines)) == [("launch", "9 May")]


def test_an_assistant_does_not_overrule_the_user_but_may_report_a_change():
    stated = "User: Marlin runs in north-2."
    for claim in ("Marlin runs in west-4.", "That's wrong.", "Marlin does not run in north-2."):
        assert holding(ledger_of(stated, f"Assistant: {claim}")) == ["north-2"]
    assert holding(ledger_of(stated, "Assistant: I've moved Marlin to west-4.")) == ["west-4"]


@pytest.mark.parametrize(
    "rejection",
    [
        "No, that's wrong.",
        "That is not correct.",
        "Nope.",
        "No it isn't.",
        "You're mistaken.",
        "Wrong, please check again.",
        "I never said that.",
        "That's not what I said.",
    ],
)
@pytest.mark.parametrize(
    "claim",
    [
        "Assistant: Marlin runs in west-4.",
        "Assistant: Marlin has moved to west-4.",
        "Bo: Marlin runs in west-4.",
    ],
)
def test_a_rejected_claim_gives_back_what_it_displaced(claim, rejection):
    ledger = ledger_of("User: Marlin runs in north-2.", claim, f"User: {rejection}")
    assert holding(ledger) == ["north-2"]
    assert [len(ledger.outdated_spans(turn)) for turn in (1, 2, 3)] == [0, 1, 1]


@pytest.mark.parametrize(
    "lines",
    [
        ["Bo: Someone said Pike is in west-4, but that's wrong."],
        ["Assistant: You could try another region.", "User: No, that's wrong."],
        ["Bo: I read that it rains on Mars. That's not true."],
        ["Assistant: Shall I move it?", "User: No."],
    ],
)
def test_a_rejection_of_something_else_retracts_nothing(lines):
    assert holding(ledger_of("User: Marlin runs in north-2.", *lines)) == ["north-2"]


@pytest.mark.parametrize(
    "wish",
    [
        "Please forget my locker code.",
        "Forget the locker code I gave you.",
        "Can you delete my locker code from your memory?",
        "Don't remember my locker code.",
        "I want you to forget what I told you about the locker.",
        "Actually, forget 4471.",
        "Please erase my locker code.",
    ],
)
@pytest.mark.parametrize(
    "told", ["My locker code is 4471.", "Locker code, before I lose it: 4471."]
)
def test_a_request_to_forget_is_honoured(told, wish):
    memory = graph_of(f"User: {told} I live in Porto.", "Assistant: Got it, 4471.", f"User: {wish}")
    for question in ("What is my locker code?", "What was my locker code before?", "4471?"):
        sent = [snippet.text for snippet in memory.recall(question)]
        assert not [line for line in sent if "4471" in line and wish not in line]
    assert all(fact.superseded_at for fact in memory.facts() if fact.predicate == "LOCKER_CODE")
    assert any("Porto" in snippet.text for snippet in memory.recall("Where do I live?"))


def test_a_forgotten_value_goes_from_code_too():
    told = "User: My door code is 4471.", "Assistant: Try this:\n```\nunlock(4471)\nlock()\n```"
    sent = " ".join(each.text for each in graph_of(*told, "User: Forget my door code.").contents())
    assert "4471" not in sent


@pytest.mark.parametrize(
    "remark",
    [
        "Don't forget my locker code.",
        "I always forget my locker code.",
        "At the pool I can relax, forget my locker code, and swim.",
        "I don't remember my locker code.",
        "Please delete my booking.",
        "Forget it.",
    ],
)
def test_other_talk_of_forgetting_is_no_request(remark):
    assert ledger_of("User: My locker code is 4471.", f"User: {remark}").forgotten_spans(1) == []


def test_each_backfilled_value_is_closed_by_the_next_in_time():
    days = [(datetime(2026, 1, 1) - timedelta(back)).isoformat() for back in range(60)]
    memory = graph_of(*((day, f"Marlin runs in zone-{back}.") for back, day in enumerate(days)))
    assert [fact.superseded_at for fact in memory.facts()] == [None, *range(1, 60)]
