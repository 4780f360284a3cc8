from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from memdash.memories.clearing import PLACEHOLDER
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from tests.logs import calls, log, result, says, user

FILLER = "Nothing else is here. " * 20
START = datetime(2026, 3, 2, 9)
PAUSE = says("Done.") | {"at": START}, user("More.") | {"at": START + timedelta(hours=1)}


def drawers(count, first=0):
    for number in range(first, first + count):
        yield calls("open", drawer=number)
        yield result(f"Drawer {number} holds spanner_{number}x. {FILLER}") | {"speaker": "open"}


def requests(name, budget, *turns):
    memory = memory_kind(name).factory(MemoryOptions(budget=budget))
    for turn in log(user("Find the spanners."), *turns).turns:
        memory.observe(turn)
        if turn.role != "assistant":
            yield list(memory.request(None))


def whole_drawers(request):
    return [int(each.text.split()[2]) for each in request if " holds " in each.text]


@pytest.mark.parametrize("name", ["clearing", "working-set"])
def test_no_turn_is_ever_dropped_and_most_requests_extend_the_last(name):
    sent = list(requests(name, 3000, *drawers(80)))
    assert [each.turn.number for each in sent[-1]] == list(range(1, 162))
    assert not any(each.edited for each in sent[15])
    breaks = sum(new[: len(old)] != old for old, new in pairwise(sent))
    assert 0 < breaks <= 8


def test_clearing_keeps_the_last_three_results_when_it_is_triggered():
    first = next(
        each for each in requests("clearing", 1000, *drawers(20)) if each[2:3] and each[2].edited
    )
    assert whole_drawers(first) == [5, 6, 7]
    assert first[2].turn.text == PLACEHOLDER


def test_clearing_waits_until_a_batch_frees_enough():
    *_, last = requests("clearing", 1000, user("Words. " * 900), *drawers(5))
    assert whole_drawers(last) == [0, 1, 2, 3, 4]


def test_the_working_set_keeps_an_old_result_that_is_in_use():
    steps = [(*drawers(1, n), calls("turn", tool="spanner_0x"), result("ok")) for n in range(1, 30)]
    *_, last = requests("working-set", 2500, *drawers(1), *(t for step in steps for t in step))
    assert whole_drawers(last)[0] == 0 and 1 not in whole_drawers(last)
    assert "call open again" in last[4].text


def test_the_working_set_clears_an_outdated_result_before_any_other():
    sent = requests("working-set", 2200, *drawers(14), *drawers(1, 13), *drawers(9, 14))
    first = next(each for each in sent if any(message.edited for message in each))
    assert "outdated" in first[28].text and "outdated" not in first[30].text
    memory = requests("working-set", 2200, *drawers(2), *drawers(1, 1), *PAUSE)
    assert whole_drawers(list(memory)[-1]) == [0, 1]


@pytest.mark.parametrize(("minutes", "clears"), [(1, False), (30, True)])
def test_the_working_set_clears_when_the_cache_has_expired_anyway(minutes, clears):
    pause = (
        says("Done.") | {"at": START},
        user("More.") | {"at": START + timedelta(minutes=minutes)},
    )
    *_, last = requests("working-set", 3000, *drawers(18), *pause)
    assert any(each.edited for each in last) == clears
