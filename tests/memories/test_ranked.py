"""What `ranked` and the graph share, so each case runs on both."""

import json
import random
from datetime import datetime, timedelta

import pytest

from memdash.core import Call, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.replay.context import fit
from memdash.retrieval.passages import passages
from tests.retrieval.test_passages import noise, prose

CHATTER = [("Bo", f"Update {n} looks fine so far, nothing to add.") for n in range(20)]

both = pytest.mark.parametrize("name", ["ranked", "graph"])


def numbered(*lines):
    """Each line is a speaker, a text and perhaps a dict of other fields."""
    return [Turn(n, *line[:2], **dict(*line[2:])) for n, line in enumerate(lines, 1)]


def memory_of(name, turns):
    memory = memory_kind(name).factory(MemoryOptions())
    for turn in turns:
        memory.observe(turn)
    return memory


def sent(name, turns, question, budget):
    ranked = memory_of(name, turns).recall(question)
    return "\n".join(fit(ranked, {turn.number: turn for turn in turns}, budget).lines)


def lookup(tool, arguments, result):
    call = {"role": "assistant", "calls": (Call(tool, json.dumps(arguments)),)}
    return ("Agent", "", call), (tool, json.dumps(result), {"role": "tool"})


@pytest.mark.parametrize("name", ["bm25", "rag", "rag-2hop", "ranked", "graph"])
def test_the_one_useful_passage_of_a_long_reply_is_sent(name):
    reply = f"{prose(30)}\n\nThe boiler warranty expires on 9 May 2028.\n\n{prose(30, 30)}"
    turns = numbered(
        ("User", "Write up the service plan.", {"role": "user"}),
        ("Assistant", reply, {"role": "assistant"}),
    )
    assert "9 May 2028" in sent(name, turns, "When does the boiler warranty expire?", 128)


@both
def test_an_answer_is_found_by_the_question_before_it(name):
    turns = numbered(*CHATTER, ("Ana", "Who has the cellar key?"), ("Cy", "Odile does."), *CHATTER)
    assert "Odile" in sent(name, turns, "Who has the cellar key?", 24)


@both
def test_a_question_about_a_speaker_gets_their_own_words(name):
    said = "I have been learning the {}."
    turns = numbered(("Ana", said.format("oboe")), *CHATTER, ("Cy", said.format("harp")), *CHATTER)
    for speaker, instrument in (("Ana", "oboe"), ("Cy", "harp")):
        first = next(memory_of(name, turns).recall(f"What has {speaker} been learning?"))
        assert instrument in first.text


@both
@pytest.mark.parametrize("day", ["ten days ago", "on 21 March", "on 2026-03-21"])
def test_a_day_in_the_question_finds_that_days_turn(name, day):
    start = datetime(2026, 3, 1, 19)
    dinners = [
        ("User", f"For dinner I cooked dish{n + 1}.", {"at": start + timedelta(n)})
        for n in range(30)
    ]
    assert "dish21." in sent(name, numbered(*dinners), f"What did I cook for dinner {day}?", 64)


@both
@pytest.mark.parametrize(("ago", "dish"), [("a week", 23), ("two weeks", 16), ("3 weeks", 9)])
def test_weeks_ago_finds_the_very_day_among_like_ones(name, ago, dish):
    dinners = [
        ("User", f"For dinner I cooked dish{n}.", {"at": datetime(2026, 3, n, 19)})
        for n in range(1, 31)
    ]
    question = f"What did I cook for dinner {ago} ago?"
    assert f"dish{dish}." in sent(name, numbered(*dinners), question, 40)


@both
def test_a_question_in_an_agents_log_gets_its_answer_before_any_id(name):
    turns = numbered(
        ("User", "I am allergic to sesame.", {"role": "user"}),
        *lookup("get_customer", {"email": "a@b.org"}, {"id": "CU-20417", "orders": ["W88213"]}),
    )
    assert "sesame" in next(memory_of(name, turns).recall("What am I allergic to?")).text


@both
def test_a_new_turn_is_seen_by_a_repeated_question(name):
    memory = memory_of(name, numbered(*CHATTER))
    list(memory.recall("What is the door code?"))
    memory.observe(Turn(21, "Ana", "The door code is 4821."))
    assert "4821" in next(memory.recall("What is the door code?")).text


@pytest.mark.parametrize("name", ["ranked", "graph-links", "graph"])
def test_any_conversation_is_ranked_to_its_end_and_asking_changes_nothing(name):
    chance = random.Random(3)
    for _ in range(12):
        turns = [
            Turn(
                number,
                chance.choice(["Ana", "tool", ""]),
                chance.choice(["", f"PX-{number}00", noise(chance)]),
                chance.choice([None, datetime(chance.choice([1, 2026, 9999]), 12, 31)]),
                role=chance.choice([None, "user", "assistant", "tool"]),
                calls=chance.choice([(), (), (Call("run", noise(chance)),)]),
            )
            for number in range(1, chance.randrange(1, 9))
        ]
        asked, fresh = memory_of(name, []), memory_of(name, turns)
        for turn in turns:
            list(asked.recall(noise(chance)))
            asked.observe(turn)
        for question in ("", "What did Ana say yesterday?", noise(chance)):
            ranking = [(each.sources, each.span) for each in asked.recall(question)]
            assert ranking == [(each.sources, each.span) for each in fresh.recall(question)]
            stored = [(each.sources, each.span) for turn in turns for each in passages(turn)]
            assert len(ranking) == len(stored)
            assert set(ranking) == set(stored)
