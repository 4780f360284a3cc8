"""Editing questions, joining conversations, and suggestions."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.edit import Question, as_written, edited, turn_numbers
from memdash.conversation.join import joined, picked
from memdash.conversation.parse import parse_scenario
from memdash.conversation.write import to_document
from memdash.core import MemdashError
from memdash.importers.load import load_bytes
from memdash.questions.suggest import suggested_questions, with_probes
from memdash.retrieval.turns import TurnIndex

BUNDLED = bundled_scenarios()[0]


def chat(*texts):
    return load_bytes("\n".join(f"Ana: {text}" for text in texts).encode(), "chat").scenarios[0]


def evidence(scenario):
    def text(fact_id):
        return scenario.turn_by_number[scenario.label_by_id[fact_id].turn].text

    return {q.text: [text(each) for each in q.required_fact_ids] for q in scenario.queries}


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.tuples(st.sampled_from(BUNDLED.turns), st.integers(0, 99)), max_size=4))
def test_inserted_questions_move_no_evidence_and_can_be_taken_out_again(choices):
    added = [
        Question(f"New {index}?", min(turn.number + gap, len(BUNDLED.entries)), (turn.number,), "x")
        for index, (turn, gap) in enumerate(choices)
    ]
    result = edited(BUNDLED, added)
    new = {q.text: [turn.text] for q, (turn, _) in zip(added, choices, strict=True)}
    assert evidence(result) == evidence(BUNDLED) | new
    assert [entry.number for entry in result.entries] == list(range(1, len(result.entries) + 1))
    assert parse_scenario(to_document(result)) == result
    assert (
        edited(result, changed={q.number: None for q in result.queries if q.text in new}) == BUNDLED
    )


def test_a_change_keeps_the_labels_that_it_does_not_touch():
    scenario, old = next((s, q) for s in bundled_scenarios() for q in s.queries if q.also_accept)
    reworded = replace(as_written(old, scenario), text="Put another way?")
    result = edited(scenario, changed={old.number: reworded})
    assert result.entries[old.number - 1] == replace(old, text="Put another way?")
    result = edited(scenario, changed={old.number: replace(reworded, answer="a | b")})
    new = result.entries[old.number - 1]
    assert (new.ground_truth, new.also_accept) == (("a", "b"), ())


def test_a_question_can_be_moved():
    scenario = edited(chat("One.", "Two."), [Question("Which?", 1, (1,))])
    moved = edited(scenario, changed={2: Question("Which?", 3, (3,))})
    assert [entry.text for entry in moved.entries] == ["One.", "Two.", "Which?"]
    assert (evidence(moved), len(moved.labels)) == ({"Which?": ["Two."]}, 1)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Question(" ", 1), "no text"),
        (Question("Q?", 1, (2,)), "before turn 2"),
        (Question("Q?", 2, (9,)), "turn 9, which is no message"),
        (Question("Q?", 3), "up to 2"),
        (Question("Q?", 2, answer="x", unanswerable=True), "unanswerable"),
    ],
)
def test_an_impossible_question_is_refused(question, message):
    with pytest.raises(MemdashError, match=message):
        edited(chat("One.", "Two."), [question])


def test_turn_numbers():
    assert turn_numbers("3, 17;4") == (3, 17, 4)
    with pytest.raises(MemdashError, match="not a list of turns"):
        turn_numbers("3-5")


def test_joining_goes_by_time_and_keeps_each_conversations_evidence():
    def dated(name, *days):
        turns = [
            {
                "speaker": "A",
                "text": f"{name}{day}",
                "at": f"2026-03-0{day}",
                "fact_id": f"f{index}",
            }
            for index, day in enumerate(days)
        ]
        question = {"speaker": "A", "text": f"{name}?", "required_fact_ids": ["f0"]}
        return parse_scenario({"name": name, "turns": [*turns, question]})

    whole = joined([chat("undated"), dated("b", 2, 3), dated("a", 1, 4)], "all")
    assert [e.text for e in whole.entries] == ["a1", "b2", "b3", "b?", "a4", "a?", "undated"]
    assert evidence(whole) == {"a?": ["a1"], "b?": ["b2"]}
    assert parse_scenario(to_document(whole)) == whole


def test_picking_by_name_or_position():
    every = bundled_scenarios()
    assert picked(every, ["1,3-4", every[1].name]) == every[:4]
    with pytest.raises(MemdashError, match='no conversation "0"'):
        picked(every, ["0"])


def test_suggestions_come_from_plain_statements_that_still_hold():
    scenario = chat(
        "The launch venue is Harbour Hall.",
        "The hall seats 140 guests.",
        "The poster artwork is due on 8 May.",
        "Poster deadline: 22 May.",
        "Maybe the caterer is Olive Tree.",
        "Is the band called Night Ferry?",
        "The launch venue is now Mill House.",
        "My train leaves on 3 March.",
    )
    found = suggested_questions(scenario)
    assert [(each.text, each.answer, each.evidence) for each in found] == [
        ("The hall seats how many guests?", "140", (2,)),
        ("The launch venue is now what?", "Mill House", (7,)),
        ("My train leaves when, according to Ana?", "3 March", (8,)),
    ]
    accepted = edited(scenario, found)
    assert all(query.suggested for query in accepted.queries)
    assert suggested_questions(accepted) == []


def test_probes_are_unscored_and_only_for_a_conversation_without_questions():
    scenario = chat(*(f"Message {number}." for number in range(40)))
    probed = with_probes(scenario)
    assert probed.turns == scenario.turns
    assert [(q.required_fact_ids, q.ground_truth) for q in probed.queries] == [((), None)] * 5
    assert with_probes(BUNDLED) is BUNDLED


def test_search_finds_words_and_numbers_but_nothing_later():
    index = TurnIndex(chat("Hello.", "The boats leave.", "Lunch.", "A boat is back.").turns)
    assert [turn.number for turn in index.find("boat #1", 3, 5)] == [1, 2]
