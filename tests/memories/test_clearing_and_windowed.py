from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import memdash
from memdash.core import MemdashError, Turn
from memdash.memories.clearing import PLACEHOLDER
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import load_plugins, memory_kind
from memdash.replay.context import fit
from memdash.text import estimate_tokens


def built(name, budget):
    return memory_kind(name).factory(MemoryOptions(budget=budget))


def log(rounds):
    for step in range(rounds):
        yield Turn(2 * step + 1, "Agent", f"Opening drawer {step}.", role="assistant")
        result = f"Drawer {step} holds spanner S-{step}. " + "Nothing else is here. " * 8
        yield Turn(2 * step + 2, "open", result.strip(), role="tool")


def prompts(name, budget, turns, question="?"):
    memory, seen = built(name, budget), {}
    for turn in turns:
        memory.observe(seen.setdefault(turn.number, turn))
        yield fit(memory.recall(question), seen, budget)


def test_clearing_is_full_history_until_the_budget_fills():
    turns = list(log(3))
    *_, last = prompts("clearing", 1000, turns)
    assert last.lines == tuple(turn.line for turn in turns)


def test_the_oldest_results_are_cleared_before_any_turn_goes():
    *_, last = prompts("clearing", 400, log(12))
    assert [each.sources[0] for each in last.snippets] == list(range(1, 25))
    cleared = [line.endswith(PLACEHOLDER) for line in last.lines[1::2]]
    assert cleared == sorted(cleared, reverse=True) and cleared[0] and not cleared[-1]


def test_the_oldest_turns_go_once_clearing_is_not_enough():
    *_, last = prompts("clearing", 200, log(60))
    numbers = [each.sources[0] for each in last.snippets]
    assert numbers == list(range(numbers[0], 121)) and numbers[0] > 1


@pytest.mark.parametrize("name", ["clearing", "window+bm25"])
def test_most_prompts_extend_the_one_before(name):
    sent = [each.lines for each in prompts(name, 2000, log(60))]
    breaks = sum(new[: len(old)] != old for old, new in pairwise(sent))
    assert 0 < breaks <= len(sent) / 8


def test_recalled_lines_follow_the_window_and_never_repeat_it():
    *_, last = prompts("window+bm25", 400, log(30), "Where are spanners S-3 and S-29?")
    window = [each for each in last.snippets if not each.appended]
    recalled = last.snippets[len(window) :]
    assert window[-1].sources == (60,)
    assert any("S-3." in each.text for each in recalled)
    assert max(max(each.sources) for each in recalled) < window[0].sources[0]


def test_a_turn_too_long_for_the_window_leaves_it_alone_and_can_be_recalled():
    long = Turn(2, "read", "The key is K-77. " + "Filler follows here. " * 25, role="tool")
    turns = [Turn(1, "Ann", "Hello there."), long, Turn(3, "Ann", "Thanks.")]
    *_, last = prompts("window+bm25", 200, turns, "Which key?")
    assert last.lines[:2] == ("Ann: Hello there.", "Ann: Thanks.") and "K-77" in last.lines[2]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 12), st.booleans(), st.integers(0, 3)), max_size=40),
    st.integers(40, 300),
)
def test_the_harness_never_has_to_cut_clearing(rows, budget):
    memory, seen = built("clearing", budget), {}
    for number, (size, is_tool, day) in enumerate(rows, 1):
        at = datetime(2026, 3, 9) + timedelta(day) if day else None
        seen[number] = Turn(number, "Ann", "a word " * size, at, role="tool" if is_tool else None)
        memory.observe(seen[number])
        context = fit(memory.recall("?"), seen, budget)
        assert [each for each in context.snippets if each.sources] == memory.contents()
        assert estimate_tokens("\n".join(context.lines)) <= budget


@pytest.mark.parametrize("name", ["window+history", "window+window+bm25", "window+nothing"])
def test_only_a_memory_that_retrieves_goes_behind_a_window(name):
    with pytest.raises(MemdashError, match="a memory that retrieves"):
        memory_kind(name)


def test_a_plug_in_goes_behind_a_window():
    (name,) = load_plugins(["window+tests.memories.plugins.samples:Newest"])
    memory = memdash.AgentMemory(name, budget=64)
    memory.observe("Ann", "Hello there.")
    assert memory.recall("?") == ["Ann: Hello there."]
