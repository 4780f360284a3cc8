from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.core import MemdashError
from memdash.cost.formula import Chat
from memdash.cost.kv_cache import ModelShape


def test_the_worked_example():
    chat = Chat(turns=20, system=2000, user=50, assistant=150)
    assert chat.input_tokens == 79_000
    assert chat.processed_tokens == 82_000
    assert chat.cached_equivalent_tokens == 14_627.5
    assert chat.usd(chat.input_tokens, 3, 15) == pytest.approx(0.237 + 0.045)


@pytest.mark.parametrize(("turns", "processed"), [(10, 5_500), (20, 21_000)])
def test_twice_the_turns_process_nearly_four_times_the_tokens(turns, processed):
    assert Chat(turns, system=0, user=50, assistant=50).processed_tokens == processed


def test_caching_a_single_turn_costs_more():
    assert Chat(turns=1).saving == pytest.approx(-0.25)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 300), *[st.integers(0, 5000)] * 3, st.floats(0, 1), st.floats(1, 2))
def test_the_totals_are_the_sums_of_the_turns(turns, system, user, assistant, read, write):
    chat = Chat(turns, system, user, assistant, read, write)
    sent = [system + user + turn * (user + assistant) for turn in range(turns)]
    cached = sum(read * before + write * (now - before) for before, now in pairwise([0, *sent]))
    assert chat.input_tokens == sum(sent)
    assert chat.cached_equivalent_tokens == pytest.approx(cached, abs=1e-5)


@pytest.mark.parametrize("bad", [{"turns": 0}, {"user": -1}, {"read_multiplier": float("nan")}])
def test_a_bad_number_is_named(bad):
    with pytest.raises(MemdashError, match=next(iter(bad)).replace("_", "-")):
        Chat(**bad)


def test_kv_cache_of_llama_3_8b():
    assert ModelShape().kv_bytes(1) == 131_072
    assert ModelShape().kv_bytes(128_000) == pytest.approx(17e9, rel=0.02)
