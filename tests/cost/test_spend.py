"""Where a recorded bill went, on a log that is small enough to work out by hand."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.model import Scenario
from memdash.core import Call, Compaction, Turn, Usage
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.senders import history_log
from memdash.cost.spend import spend_of
from memdash.cost.traffic import Traffic
from memdash.replay.spec import Spec
from memdash.report.cost.spend import result_rows, session_rows, split_rows, without_text
from memdash.report.cost.spend_charts import prompt_over_time
from memdash.sweep.plan import with_tests

LOGS = Path(__file__).parents[1] / "importers" / "exports"
WRITE, READ, OUTPUT = 3.75e-6, 0.3e-6, 15e-6


def session(usages, minutes=None):
    """Behind 2,000 hidden tokens: a task of 100, then calls of 100 and their results.

    The first result is 4,000 tokens and the others are 400. The third call uses the first result.
    """
    turns = [Turn(1, "user", "u" * 393, role="user")]
    for step, usage in enumerate(usages):
        tool, size = ("Read", 16_000) if step == 0 else ("Bash", 1_600)
        arguments = json.dumps({"path": "src/tariff_77.py" if step == 2 else "x"})
        call = Call(tool, arguments, f"c{step}")
        at = datetime(2026, 7, 1) + timedelta(minutes=minutes[step] if minutes else step)
        text = "a" * (391 - len(str(call)))
        reply = Turn(2 * step + 2, "agent", text, at, role="assistant", calls=(call,), usage=usage)
        result = ("see src/tariff_77.py " if step == 0 else "").ljust(size - 7, "r")
        turns += [
            replace(reply, model="claude-sonnet-4-6"),
            Turn(2 * step + 3, tool, result, role="tool", call_id=call.id),
        ]
    return Scenario("main", tuple(turns), session_key="s")


def usages(*missed):
    prompts = (0, 2_100, 6_200, 6_700, 7_200, 7_700)
    reads = [0 if step in missed else prompts[step] for step in range(5)]
    return [
        Usage(read=r, written=p - r, output=100) for r, p in zip(reads, prompts[1:], strict=True)
    ]


def spend(*scenarios):
    tested = with_tests(scenarios, Spec())
    logs = [history_log(Traffic.of(each)) for each in tested]
    found = spend_of(tested, Pricing())
    bill = reconcile(logs, Pricing()).total.usd
    for parts in (found.by_source.values(), found.by_cause.values()):
        assert sum(parts) == pytest.approx(bill)
    assert sum(each.usd for each in found.sessions) == pytest.approx(bill)
    return found


def test_a_source_is_charged_for_every_request_that_carries_it():
    assert spend(session(usages())).by_source == pytest.approx(
        {
            "system prompt and tools": 2_000 * (WRITE + 4 * READ),
            "user": 100 * (WRITE + 4 * READ),
            "agent": 100 * (4 * WRITE + 6 * READ),
            "Read": 4_000 * (WRITE + 3 * READ),
            "Bash": 400 * (3 * WRITE + 3 * READ),
            "output": 500 * OUTPUT,
        },
        rel=0.01,
    )


def test_a_result_is_last_needed_by_the_last_call_that_takes_something_from_it():
    result = spend(session(usages())).results[0]
    assert (result.tool, result.turn, result.requests, result.last_needed) == ("Read", 3, 4, 6)
    assert result.usd_after == pytest.approx(4_000 * 2 * READ, rel=0.01)


def test_an_expired_cache_is_told_from_other_misses():
    found = spend(session(usages(2, 4), minutes=(0, 1, 30, 31, 32)))
    assert found.by_cause == pytest.approx(
        {
            "new input": 7_700 * WRITE,
            "re-sent input": (2_100 + 6_700) * READ,
            "writes after an expired cache": 6_200 * WRITE,
            "other misses": 7_200 * WRITE,
            "output": 500 * OUTPUT,
        }
    )


def compacted():
    summarising = Usage(read=7_200, output=300)
    main = session([*usages()[:4], Usage(read=2_000, written=700, output=100)])
    turns = list(main.turns)
    turns[9] = replace(turns[9], compaction=Compaction(usage=summarising))
    return replace(main, entries=tuple(turns), side_requests=((None, summarising),))


def test_a_compaction_costs_its_summary_and_the_writing_of_the_new_prompt():
    found = spend(compacted())
    assert found.by_cause["compactions"] == pytest.approx(7_200 * READ + 300 * OUTPUT + 700 * WRITE)
    assert found.results[0].requests == 3


def test_a_sub_agent_is_a_cause_and_belongs_to_its_session():
    helper = replace(session(usages()[:1]), name="helper", sub_agent=True)
    found = spend(helper, session(usages()))
    assert found.by_cause["sub-agents"] == pytest.approx(2_100 * WRITE + 100 * OUTPUT)
    assert [(each.name, each.requests, each.sub_agents) for each in found.sessions] == [
        ("main", 6, 1)
    ]


def test_the_chart_stacks_up_to_each_prompt_and_marks_the_compaction():
    figure = prompt_over_time(spend(compacted()), "main")
    stacked = [sum(step) for step in zip(*(t.y for t in figure.data if t.stackgroup), strict=True)]
    assert stacked == pytest.approx([2_100, 6_200, 6_700, 7_200, 2_700], abs=3)
    assert [(t.name, t.x) for t in figure.data if not t.stackgroup] == [("Compaction", (5,))]


_COUNT = st.sampled_from([0, 1, 900, 5_000, 250_000])
_USAGE = st.builds(Usage, plain=st.integers(1, 9), read=_COUNT, written=_COUNT, output=_COUNT)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.none() | _USAGE, max_size=5), _USAGE, st.lists(_USAGE, max_size=2))
def test_any_usage_is_split_into_parts_that_add_up(usages, last, side):
    logged = replace(session([*usages, last]), side_requests=tuple((None, each) for each in side))
    assert all(0 <= each.usd_after <= each.usd * 1.000001 for each in spend(logged).results)


def test_without_text_no_tool_or_conversation_is_named():
    blank = without_text(spend(session(usages())), {"main": "Conversation 1"})
    shown = str(
        [split_rows(blank, "source"), session_rows(blank), result_rows(blank), blank.prompts]
    )
    assert not any(word in shown for word in ("Read", "Bash", "main", "tariff_77"))


@pytest.mark.parametrize("file", ["claude_code_compacted.jsonl", "codex_rollout.jsonl"])
def test_the_command_gives_lists_that_add_up_to_the_bill(memdash, file):
    found = json.loads(memdash("cost", LOGS / file, "--memory", "history", "--json")[1])
    for parts in ("by_source", "by_cause"):
        total = sum(part["usd"] for part in found["spend"][parts])
        assert total == pytest.approx(found["recorded"]["usd"])
