"""The scorer of updates, as `ranked` uses it: with no parser and no graph."""

import pytest

from memdash.core import Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.ranked import RankedMemory
from memdash.retrieval.updates.claims import read_claim
from memdash.retrieval.updates.features import rival_values


def claim(text):
    return read_claim(Turn(1, "Ana", text), (0, len(text)))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It costs £1,200 or 15% more", [("money", "£1,200"), ("percent", "15%")]),
        ("7:30 on the 9th, a tues", [("time", "7:30"), ("date", "9th"), ("weekday", "tues")]),
        ("Moved eu-west-2 to Weir Hall", [("code", "eu-west-2"), ("name", "Weir Hall")]),
        ("We may bring twelve kits", [("number", "twelve")]),
    ],
)  # fmt: skip
def test_values_are_read_by_kind(text, values):
    assert [(value.kind, value.text) for value in claim(text).values] == values


@pytest.mark.parametrize(
    ("old", "new", "rivals"),
    [
        ("The fee is £40 from 3 May", "make it £55", [("£40", "£55")]),
        ("The fee is £40", "it went from £40 to £55", [("£40", "£55")]),
        ("The fee is £40", "remember, £40 by 3 May", []),
    ],
)
def test_a_rival_is_another_value_of_the_same_kind(old, new, rivals):
    assert [(a.text, b.text) for a, b in rival_values(claim(old), claim(new))] == rivals


def test_ranked_sends_an_update_that_shares_no_word_with_the_question():
    said = (
        "The kiln hire is £320.",
        "The hire shop opens late.",
        "I like the kiln.",
        "Kiln gloves are in the van.",
        "Lovely weather today.",
        "Anyone for tea?",
        "Rang them back and got the price down to £280.",
    )
    memory = RankedMemory(MemoryOptions())
    for number, text in enumerate(said, 1):
        memory.observe(Turn(number, "Ana", text))
    first = [snippet.sources[0] for snippet in memory.recall("How much is the kiln hire?")][:2]
    assert sorted(first) == [1, 7]
