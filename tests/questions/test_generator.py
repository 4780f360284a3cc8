import json
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.parse import parse_scenario
from memdash.conversation.write import to_document
from memdash.core import MemdashError
from memdash.questions.generator import Settings, generate
from memdash.questions.generator.theme import THEMES, load_theme
from memdash.scoring.grading import is_spelled_out
from memdash.text import estimate_tokens

TYPES = {"direct", "distant", "join", "update", "history", "set", "unanswerable", "lesson"}
SETTINGS = st.builds(
    Settings,
    seed=st.integers(-5, 10_000),
    turns=st.integers(10, 400),
    fact_share=st.floats(0.05, 1),
    hops=st.integers(1, 3),
    update_rate=st.floats(0, 0.8),
    noise=st.floats(0, 1),
)


def statements(scenario, before):
    """Each (subject, predicate)'s triples up to a turn, worked out from the labels alone."""
    slots = defaultdict(list)
    for label in scenario.labels:
        if (fact := label.triple) and label.turn < before:
            slots[fact.subject, fact.predicate].append(fact)
    return slots


@settings(derandomize=True, deadline=None, max_examples=60)
@given(SETTINGS)
def test_labels_are_true(chosen):
    scenario = generate(chosen)
    assert [entry.number for entry in scenario.entries] == list(range(1, chosen.turns + 1))
    for label in scenario.labels:
        text = scenario.turn_by_number[label.turn].text
        assert not label.triple or (label.subject in text and label.object in text)
    for query in scenario.queries:
        required = [scenario.label_by_id[fact_id] for fact_id in query.required_fact_ids]
        stale = [scenario.label_by_id[fact_id] for fact_id in query.stale_fact_ids]
        assert all(label.turn < query.number for label in required + stale)
        assert not set(required) & set(stale)
        assert query.unanswerable == (not required) == (query.query_type == "unanswerable")
        assert query.unanswerable or is_spelled_out(query, scenario)
        if required and required[0].triple:
            assert required[0].subject in query.text
            check_against_the_facts(query, required, stale, statements(scenario, query.number))
        assert query.query_type != "join" or 2 <= len(required) <= chosen.hops


def check_against_the_facts(query, required, stale, slots):
    said = [slots[label.subject, label.predicate] for label in required]
    if query.query_type == "set":
        gone = {fact.object for fact in said[0] if fact.negated}
        assert set(query.ground_truth) == {fact.object for fact in said[0]} - gone
        assert {label.object for label in stale} == gone
    elif query.query_type == "history":
        assert [label.triple for label in required] == said[0][-2:]
        assert query.ground_truth == said[0][-2].object
    else:
        assert [label.triple for label in required] == [facts[-1] for facts in said]
        assert [label.triple for label in stale] == [f for facts in said for f in facts[:-1]]
        assert [label.subject for label in required[1:]] == [one.object for one in required[:-1]]
        assert all(label.object not in query.text for label in required)
        assert query.ground_truth == required[-1].object


@pytest.mark.parametrize("seed", range(6))
def test_an_unanswerable_question_is_about_something_never_stated(seed):
    scenario = generate(Settings(seed, 600))
    theme = load_theme(THEMES[seed % len(THEMES)])
    unanswerable = [query for query in scenario.queries if query.unanswerable]
    assert unanswerable
    for query in unanswerable:
        slots = statements(scenario, query.number)
        asked = [
            (subject, relation.predicate)
            for subject in {label.subject for label in scenario.labels}
            for relation in theme.details
            if query.text in [phrase.format(s=subject) for phrase in relation.asks]
        ]
        assert len(asked) == 1
        assert asked[0] not in slots


@pytest.mark.parametrize("seed", range(12))
def test_the_default_has_every_type_and_more_facts_than_a_budget_holds(seed):
    scenario = generate(Settings(seed))
    assert {query.query_type for query in scenario.queries} == TYPES
    assert {len(q.required_fact_ids) for q in scenario.queries if q.query_type == "join"} == {2, 3}
    assert any(label.triple is None for label in scenario.labels)
    facts = (scenario.turn_by_number[label.turn].line for label in scenario.labels)
    assert estimate_tokens("\n".join(facts)) > 4 * 256


@settings(derandomize=True, deadline=None, max_examples=25)
@given(SETTINGS)
def test_noise_changes_only_the_chatter(chosen):
    quiet, noisy = (generate(replace(chosen, noise=noise)) for noise in (0, 1))
    assert (quiet.labels, quiet.queries) == (noisy.labels, noisy.queries)
    facts = {label.turn: noisy.turn_by_number[label.turn].text for label in noisy.labels}
    assert facts == {turn: quiet.turn_by_number[turn].text for turn in facts}
    subjects = {label.subject for label in quiet.labels if label.subject}
    for turn in (turn for turn in quiet.turns if turn.number not in facts):
        assert not any(subject in turn.text for subject in subjects)
        assert noisy.turn_by_number[turn.number].text not in facts.values()


def test_the_shares_are_as_asked():
    scenario = generate(Settings(1, 2_000, fact_share=0.6, update_rate=0.3))
    changes = sum(bool(facts[1:]) for facts in statements(scenario, 2_001).values())
    assert len(scenario.labels) / len(scenario.turns) == pytest.approx(0.6, abs=0.01)
    assert changes > 100
    unchanging = generate(Settings(1, 500, update_rate=0))
    assert not any(query.stale_fact_ids for query in unchanging.queries)


def test_it_survives_a_file():
    scenario = generate(Settings(4, noise=1))
    assert parse_scenario(to_document(scenario)) == scenario
    assert scenario.generated


@pytest.mark.parametrize(
    "bad",
    [{"turns": 3}, {"hops": 4}, {"noise": float("nan")}, {"fact_share": 0}, {"questions": 999}],
)
def test_bad_settings_name_the_range(bad):
    with pytest.raises(MemdashError, match="Use a value from"):
        Settings(**bad)


def command(*arguments, hash_seed="0"):
    return subprocess.run(
        [sys.executable, "-m", "memdash", "generate", *arguments],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
    )


def test_the_command_prints_the_same_file_for_the_same_seed():
    arguments = ("--seed", "7", "--turns", "120", "--noise", "topical", "--json")
    one, other = (command(*arguments, hash_seed=seed).stdout for seed in "12")
    assert one == other
    assert parse_scenario(json.loads(one)) == generate(Settings(7, 120, noise=1))


def test_the_command_refuses_an_unknown_noise():
    result = command("--noise", "loud")
    assert (result.returncode, result.stdout) == (2, "")
    assert "generic, topical" in result.stderr
