from itertools import pairwise

import pytest

import memdash
from memdash.core import MemdashError, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import load_plugins, memory_kind
from memdash.replay.context import fit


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


def test_most_prompts_extend_the_one_before():
    sent = [each.lines for each in prompts("window+bm25", 2000, log(60))]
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


@pytest.mark.parametrize("name", ["window+history", "window+window+bm25", "window+nothing"])
def test_only_a_memory_that_retrieves_goes_behind_a_window(name):
    with pytest.raises(MemdashError, match="a memory that retrieves"):
        memory_kind(name)


def test_a_plug_in_goes_behind_a_window():
    (name,) = load_plugins(["window+tests.memories.plugins.samples:Newest"])
    memory = memdash.AgentMemory(name, budget=64)
    memory.observe("Ann", "Hello there.")
    assert memory.recall("?") == ["Ann: Hello there."]
