import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn
from memdash.reader import RuleReader
from memdash.reader.spelling import mentions
from memdash.scoring.grading import answer_options, is_correct, is_spelled_out, normalise, token_f1


def query(truth, **fields):
    return Query(3, "Reviewer", "?", ground_truth=truth, **fields)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("RateLimiter", "rate limiter"),
        ("rate_limiter", "Rate-Limiter"),
        ("Café Zoë", "cafe zoe"),
        ("1,862", "1862"),
        ("5.0", "5"),
        ("02:14 UTC", "2:14 utc"),
        ("nine working days", "9 working days"),
        ("twenty-five", "25"),
        ("two thousand three hundred and five", "2,305"),
        ("30 percent", "30%"),
        ("22nd May", "22 May"),
        ("24GB", "24 GB"),
        ("$2.5", "$2.50"),
        (".5 mg", "0.5 mg"),
        ("1.5 million", "1,500,000"),
        ("the auth module", "AuthModule"),
    ],
)
def test_spellings_of_one_value_are_equal(one, other):
    assert is_correct(one, query(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 minutes", "15 minutes"),
        ("Team Sedge", "Sedge"),
        ("1.5", "15"),
        ("1-5", "15"),
        ("3.1", "3.10"),
        ("-5", "5"),
        ("£5", "$5"),
        ("UTC+2", "UTC-2"),
        ("5 mg", ".5 mg"),
        ("B", "B-"),
        (">5", "<5"),
        ("C++", "C"),
        ("C#", "C++"),
        ("five twenty", "25"),
        ("東京", "京都"),
        ("👍", "👎"),
    ],
)
def test_different_values_differ(one, other):
    assert not is_correct(one, query(other))
    assert not is_correct(other, query(one))


def test_several_values_are_wrong_unless_a_set_is_asked_for():
    assert not is_correct(("Redis", "Kafka"), query("Redis"))
    assert is_correct(("kafka", "redis"), query(("Redis", "Kafka")))
    assert not is_correct("Redis", query(("Redis", "Kafka")))
    assert not is_correct(("Redis", "Kafka", "MySQL"), query(("Redis", "Kafka")))


def test_another_spelling_stands_for_one_member_of_a_set():
    wanted = query(("Ada Voss", "Bo Lind"), also_accept=("Ada",))
    assert is_correct(("Ada", "Bo Lind"), wanted)
    assert not is_correct(("Ada", "Ada Voss"), wanted)


def test_only_silence_answers_an_unanswerable_question():
    assert is_correct(None, query(None, unanswerable=True))
    assert not is_correct("Redis", query(None, unanswerable=True))
    assert not is_correct(None, query("Redis"))
    assert not is_correct(None, query(None))


def test_token_f1():
    assert token_f1("a red bicycle", query("red racing bicycles")) == pytest.approx(0.8)
    assert token_f1("Ada", query("Ada Voss", also_accept=("Ada",))) == 1
    assert token_f1(None, query("Ada")) == 0


def conversation(asked):
    turns = (Turn(1, "Ada", "The timeout is 15 minutes."), Turn(2, "Bo", "I take the notes."))
    labels = (FactLabel("f1", 1, "timeout", "IS", "15 minutes"), FactLabel("f2", 2))
    return Scenario("test", (*turns, asked), labels)


@pytest.mark.parametrize(
    ("truth", "required", "spelled_out"),
    [
        ("fifteen minutes", ("f1",), True),
        ("5 minutes", ("f1",), False),
        ("15 minutes", ("f2",), False),
        ("15 minutes", (), True),
        ("Bo", ("f2",), True),
        (("15 minutes", "an hour"), ("f1",), False),
        (None, ("f1",), False),
    ],
)
def test_an_answer_is_scored_only_if_its_evidence_spells_it_out(truth, required, spelled_out):
    asked = query(truth, required_fact_ids=required)
    assert is_spelled_out(asked, conversation(asked)) is spelled_out


def test_options_hold_each_labelled_value_once():
    asked = query("Fifteen minutes", also_accept=("quarter of an hour",))
    assert answer_options(conversation(asked)) == ("15 minutes", "quarter of an hour", "timeout")


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_is_its_own_answer(text):
    assert is_correct(text, query(text))
    assert normalise(f" {text} ") == normalise(text)
    assert not mentions("", text)


@pytest.mark.parametrize(
    ("said", "wanted", "rival"),
    [
        ("UTC-2", "UTC-2", "UTC+2"),
        ("UTC+2", "UTC+2", "UTC-2"),
        ("$2.50", "$2.5", "$25"),
        ("1.5 million", "1,500,000", "1.5"),
        (".5 mg", "0.5 mg", "5 mg"),
    ],
)
def test_the_reader_spells_values_as_grading_does(said, wanted, rival):
    lines = [f"Ana: The Rio figure is {said}."]
    assert RuleReader().read("What is the Rio figure?", lines, (wanted, rival)) == wanted
