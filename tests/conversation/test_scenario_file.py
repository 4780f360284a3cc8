import json
from datetime import datetime

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.dates import day_comes_first, read_time
from memdash.conversation.parse import parse_scenario
from memdash.conversation.write import to_document
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path

FACT = {"speaker": "Ana", "text": "Billing is with Team Sedge.", "fact_id": "f1"}
CHAT = {"speaker": "Bo", "text": "Sounds good."}
ASK = {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["f1"]}


def load(value):
    return load_bytes(json.dumps(value).encode(), "mine.json")


def test_bundled_scenarios_load_again_unchanged():
    assert len(bundled_scenarios()) >= 10
    for scenario in bundled_scenarios():
        assert parse_scenario(to_document(scenario)) == scenario


@pytest.mark.parametrize(
    "wrap",
    [
        lambda turns: turns,
        lambda turns: {"turns": turns},
        lambda turns: [{"turns": turns}],
        lambda turns: {"format": 1, "name": "set", "scenarios": [{"Turns": turns}]},
    ],
)
def test_every_outer_shape(wrap):
    turns = [FACT, CHAT, ASK]
    assert load(wrap(turns)).scenarios == (parse_scenario({"name": "mine", "turns": turns}),)


@pytest.mark.parametrize(
    ("between", "labels", "expected"),
    [
        ([], {}, "direct"),
        ([CHAT] * 10, {}, "distant"),
        ([FACT | {"fact_id": "f2"}], {"required_fact_ids": ["f1", "f2"]}, "join"),
        ([FACT | {"fact_id": "f2"}], {"stale_fact_ids": "f2"}, "update"),
        ([], {"ground_truth": ["a", "b"]}, "set"),
        ([], {"ground_truth": None, "required_fact_ids": []}, "unanswerable"),
        ([], {"turn_type": "QUERY", "required_fact_ids": []}, "unlabelled"),
        ([], {"query_type": "My own"}, "My own"),
    ],
)
def test_the_query_type_follows_from_the_evidence(between, labels, expected):
    (query,) = parse_scenario({"turns": [FACT, *between, ASK | labels]}).queries
    assert (query.query_type, query.unanswerable) == (expected, expected == "unanswerable")


def test_nulls_in_unused_fields_make_no_question():
    scenario = parse_scenario({"turns": [CHAT | {"fact_id": None, "ground_truth": None}]})
    assert (len(scenario.turns), scenario.queries) == (1, ())


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"speaker": "Bo", "txet": "Hi."}, 'the field "text" is missing. Is "txet"'),
        ({"text": "Hi."}, 'the field "speaker" is missing'),
        (CHAT | {"text": ["Hi."]}, 'the field "text" is a list'),
        (CHAT | {"turn_type": "fcat"}, '"turn_type" is "fcat". Use fact, distractor or query'),
        (CHAT | {"turn_type": "fact"}, '"fact_id" is missing'),
        (CHAT | {"at": "soon"}, '"at", "soon" is not a full date'),
        (CHAT | {"at": "03/04/2026"}, "the day or the month"),
        (FACT, '"fact_id" is "f1", as in turn 1'),
        (FACT | {"fact_id": "f2", "subject": "Billing"}, '"predicate" is missing'),
        (ASK | {"required_fact_ids": ["f11"]}, 'names "f11".*Did you mean "f1"'),
        (ASK | {"required_fact_ids": ["late"]}, "not said until turn 3"),
        (ASK | {"turn_type": "distractor"}, '"required_fact_ids" belongs to a question'),
        ("Hello", "is no turn"),
    ],
)
def test_an_error_names_the_file_the_turn_and_the_field(second, message):
    with pytest.raises(MemdashError, match=f"^mine.json: turn 2: .*{message}"):
        load([FACT, second, FACT | {"fact_id": "late"}])


def test_a_newer_format_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(MemdashError, match="upgrade memdash"):
        load({"format": 4, "turns": [CHAT]})
    with pytest.raises(MemdashError, match=r"gone\.json: No such file"):
        load_path(tmp_path / "gone.json")


def test_a_misspelt_or_repeated_field_is_not_passed_over_in_silence():
    (warning,) = load([FACT, ASK | {"ground_truht": "x"}]).receipt.warnings
    assert 'Did you mean "ground_truth"?' in warning
    twice = load_bytes(b'[{"speaker": "A", "text": "x", "text": "y"}]', "f.json")
    assert '"text" twice' in twice.receipt.warnings[0]


def test_names_are_distinct_within_a_load_and_across_loads():
    scenarios = load([{"name": name, "turns": [CHAT]} for name in ("a", "a (2)", "a")]).scenarios
    assert [each.name for each in scenarios] == ["a", "a (2)", "a (3)"]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14T10:04:00Z",
        "2026-03-14 11:04+01:00",
        "14.03.2026 10:04",
        "3/14/26 10:04 AM",
        "March 14, 2026 at 5:04am EST",
        "2026/03/14 (Sat) 10:04",
        "20260314100400",
        1773482640,
        "1773482640000",
        46095.419444,
    ],
)
def test_spellings_of_one_moment(written):
    assert read_time(written) == datetime(2026, 3, 14, 10, 4)


@pytest.mark.parametrize("written", ["10:04", "March 2026", 7, True, "2026-03-14 10:04 IST"])
def test_a_partial_or_unclear_date_is_refused(written):
    with pytest.raises(MemdashError):
        read_time(written)


def test_the_files_other_dates_settle_the_order():
    assert read_time("03/04/2026", day_comes_first(["03/04/2026", "13/04/2026"])).month == 4
    assert read_time("03/04/2026", day_comes_first(["03/04/2026", "03/14/2026"])).month == 3


def test_nulls_that_pad_a_table_ask_nothing():
    rows = [{**turn, "ground_truth": None} for turn in (CHAT, CHAT)]
    (scenario,) = load([*rows, {**CHAT, "ground_truth": "Good"}]).scenarios
    assert (len(scenario.turns), len(scenario.queries)) == (2, 1)


def test_a_lone_null_answer_is_an_unanswerable_question():
    (scenario,) = load([FACT, {**CHAT, "ground_truth": None, "fact_id": None}]).scenarios
    assert [query.unanswerable for query in scenario.queries] == [True]


def test_a_name_that_goes_back_and_forth_does_not_split_the_conversation():
    loaded = load([{**CHAT, "name": name} for name in ("Ana", "Bot", "Ana")])
    assert [len(scenario.turns) for scenario in loaded.scenarios] == [3]
    assert '"name" goes back and forth' in loaded.receipt.warnings[0]


def test_a_number_keeps_the_digits_that_it_was_written_with():
    content = json.dumps([FACT, {**ASK, "ground_truth": 0}]).replace(": 0", ": 3.10")
    (scenario,) = load_bytes(content.encode(), "mine.json").scenarios
    assert scenario.queries[0].ground_truth == "3.10"


def test_a_retraction_may_be_in_lower_case():
    triple = {"subject": "Billing", "predicate": "no_longer_uses", "object": "Redis"}
    fact = load([FACT | triple]).scenarios[0].labels[0].triple
    assert (fact.predicate, fact.negated) == ("uses", True)
