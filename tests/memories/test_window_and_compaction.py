from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.core import ItemError, Turn
from memdash.memories.compaction import CompactionMemory
from memdash.memories.options import MemoryOptions
from memdash.memories.window import WindowMemory
from memdash.replay.context import fit

DECISION = "We decided to host Quillfish on Postgres."
CHATTER = ["Sounds good to me.", "Give me a minute.", "Right, carry on.", "Thanks for that."]
SENTENCES = [DECISION, *CHATTER, "Never deploy node-7 on Fridays.", "a b c d e f", "x" * 90, ""]

conversations = st.lists(
    st.tuples(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4), st.integers(-1, 2)),
    min_size=1,
    max_size=30,
).map(
    lambda rows: [
        Turn(n, "Ann", " ".join(said), datetime(2026, 3, 9) + timedelta(day) if day < 2 else None)
        for n, (said, day) in enumerate(rows, 1)
    ]
)


def fed(memory, texts):
    for number, text in enumerate(texts, 1):
        memory.observe(Turn(number, "Ann", text))
    return memory


def texts(memory):
    return [snippet.text for snippet in memory.contents()]


def sent(memory, turns, budget):
    context = fit(memory.recall("?"), {turn.number: turn for turn in turns}, budget)
    return [snippet for snippet in context.snippets if snippet.sources]


@pytest.mark.parametrize("system", ["Be brief.", "Be brief. " * 99])
def test_the_system_prompt_takes_none_of_the_windows_budget(system):
    window = fed(WindowMemory(MemoryOptions(budget=12, system=system)), ["one", "two", "three"] * 3)
    plain = fed(WindowMemory(MemoryOptions(budget=12)), ["one", "two", "three"] * 3)
    assert fit(window.recall("?"), {}, 12).lines == fit(plain.recall("?"), {}, 12).lines


@settings(derandomize=True, max_examples=80, deadline=None)
@given(conversations, st.integers(8, 150))
def test_the_window_is_unbroken_and_as_long_as_the_budget_allows(turns, budget):
    window = WindowMemory(MemoryOptions(budget=budget))
    for turn in turns:
        window.observe(turn)
    numbers = [snippet.sources[0] for snippet in sent(window, turns, budget)]
    assert numbers == list(range(numbers[0], len(turns) + 1))
    if numbers[0] > 1:
        wider = WindowMemory(MemoryOptions(budget=10_000))
        for turn in turns[numbers[0] - 2 :]:
            wider.observe(turn)
        assert sent(wider, turns, budget) != wider.contents()


@settings(derandomize=True, max_examples=80, deadline=None)
@given(conversations, st.integers(1, 150))
def test_the_harness_never_has_to_cut_compaction(turns, budget):
    memory = CompactionMemory(MemoryOptions(budget=budget))
    for turn in turns:
        memory.observe(turn)
        assert sent(memory, turns, budget) == memory.contents()


def test_a_decision_outlasts_chatter_and_is_kept_once():
    memory = fed(CompactionMemory(MemoryOptions(budget=80)), [DECISION, *CHATTER * 5] * 3)
    assert [(each.text, each.sources) for each in memory.summary()] == [
        (f"Ann: {DECISION}", (1, 22, 43))
    ]


def test_a_negation_is_not_taken_for_a_repetition():
    said = [
        "We agreed that Quillfish supports IPv6.",
        "We agreed that Quillfish does not support IPv6.",
    ]
    memory = fed(CompactionMemory(MemoryOptions(budget=80)), said + CHATTER * 9)
    assert [each.sources for each in memory.summary()] == [(1,), (2,)]


def test_embeddings_drop_a_paraphrase(embedder):
    said = [DECISION, "We have chosen to host Quillfish on Postgres.", *CHATTER * 9]
    assert len(fed(CompactionMemory(MemoryOptions(80)), said).summary()) == 2
    assert len(fed(CompactionMemory(MemoryOptions(80, embedder=embedder)), said).summary()) == 1


def test_a_long_turn_is_cut_to_its_point_and_does_not_displace_the_summary():
    rule = "Never deploy Larkspur on Fridays."
    long_turn = " ".join([*CHATTER * 2, rule, *CHATTER])
    memory = fed(CompactionMemory(MemoryOptions(80)), [DECISION, *CHATTER * 2, long_turn])
    assert texts(memory) == [f"Ann: {DECISION}", f"Ann: {rule}"]


def test_between_compactions_each_prompt_extends_the_last():
    memory, prompts = CompactionMemory(MemoryOptions(budget=256)), []
    for number in range(1, 201):
        memory.observe(Turn(number, "Ann", f"Ticket T-{number} is assigned to Team Rush."))
        prompts.append(texts(memory))
    broken = [n for n, (old, new) in enumerate(pairwise(prompts), 2) if new[: len(old)] != old]
    assert broken == memory.compacted_at
    assert 0 < len(broken) < 40


class Summariser:
    def __init__(self, *lines):
        self.lines = lines

    def summarise(self, lines, tokens):
        if not self.lines:
            raise ItemError("refused")
        return self.lines


def test_a_models_summary_cites_its_sources_and_is_held_to_the_budget():
    model = Summariser("Quillfish: Postgres hosting.", "padding " * 200)
    memory = fed(CompactionMemory(MemoryOptions(60, summariser=model)), [DECISION, *CHATTER * 6])
    assert [(each.text, each.sources) for each in memory.summary()] == [(model.lines[0], (1,))]


def test_the_rules_stand_in_when_the_summariser_fails():
    memory = CompactionMemory(MemoryOptions(60, summariser=Summariser()))
    with pytest.raises(ItemError, match="refused"):
        fed(memory, [DECISION, *CHATTER * 6])
    assert texts(memory)[0] == f"Ann: {DECISION}"
    assert memory.contents()[-1].sources == (memory.compacted_at[0],)
