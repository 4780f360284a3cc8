"""Whole conversations through real memories, to their bills."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.exchanges import cast_of, exchanges, find_agents, repeated
from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError, Turn
from memdash.cost.bills import price_requests, ranking, winners
from memdash.cost.pricing import Pricing
from memdash.memories import registry
from memdash.memories.history import HistoryMemory
from memdash.memories.registry import memory_kind, memory_kinds
from memdash.replay.spec import Spec
from memdash.scoring.run import Ingest, Run
from memdash.sweep.compare import request_logs, run_benchmark

START = datetime(2026, 3, 2, 9)
THREE_DOLLARS = Pricing(input_price=3)


def conversation(*speakers, roles=None, system=None):
    turns = (
        Turn(number, speaker, f"Message {number}.", role=(roles or {}).get(speaker))
        for number, speaker in enumerate(speakers, 1)
    )
    return Scenario("talk", tuple(turns), system=system)


def hundred_requests():
    """Request k holds 500·k tokens: each line and its newline are 2,000 characters."""
    turns = (Turn(n, "user", f"invoice {n} ".ljust(1993, "x")) for n in range(1, 101))
    return Scenario("invoices", tuple(turns))


def logs_of(scenario, *memories, budget=256, **options):
    return request_logs([scenario], Spec(memories, budget), Pricing(**options))


def bills_of(scenario, *memories, pricing=THREE_DOLLARS, **options):
    return price_requests(logs_of(scenario, *memories, **options), pricing, memories)


@pytest.fixture(scope="module")
def outage():
    return next(each for each in bundled_scenarios() if each.name == "db_outage")


def test_full_history_with_no_cache_a_warm_one_and_a_cold_one():
    logs = logs_of(hundred_requests(), "history")
    (warm,) = price_requests(logs, THREE_DOLLARS)
    (cold,) = price_requests(logs, replace(THREE_DOLLARS, gap=301))
    assert warm.uncached_usd == pytest.approx(7.575)
    assert warm.cached_usd == pytest.approx(0.93405)
    assert cold.cached_usd == pytest.approx(9.467625)
    assert (warm.read_share, cold.read_share) == (pytest.approx(0.98, abs=0.001), 0)
    assert (warm.caching, cold.caching) == ("all", "off")


def test_a_sliding_window_costs_more_with_caching_on_and_more_than_cached_history():
    # The message is a twentieth 500 tokens on top of the budget.
    history, window = bills_of(hundred_requests(), "history", "window", budget=9_500)
    assert window.uncached_usd == pytest.approx(2.715)
    assert window.cached_usd == pytest.approx(3.07005)
    assert window.break_even_turn is None
    assert ranking([window, history]) == [history, window]


@pytest.mark.parametrize("memory", ["rag", "bm25"])
def test_retrieval_capped_at_2000_tokens(memory):
    (bill,) = bills_of(hundred_requests(), memory, budget=1_500)
    assert 0.5 < bill.uncached_usd <= 0.591 + 1e-9  # passages need not fill the budget exactly


def test_break_even_is_where_a_memory_stays_below_cached_history():
    history, window = bills_of(hundred_requests(), "history", "window", budget=1_500)
    # In tokens at the plain price, k turns cost 2000·k − 3000 and 25·k² + 600·k + 1350.
    assert window.break_even_turn == 53
    assert history.break_even_turn is None


def test_the_winner_changes_with_length_and_gap():
    logs = logs_of(hundred_requests(), "history", "window", budget=1_500)
    won = {(each.turns, each.gap): each.memory for each in winners(logs, THREE_DOLLARS)}
    assert (won[30, 60], won[100, 60], won[30, 600]) == ("history", "window", "window")


def test_a_prompt_past_the_context_limit_cannot_win():
    pricing = replace(THREE_DOLLARS, context_limit=20_000)
    logs = logs_of(hundred_requests(), "history", "window", budget=9_500)
    history, window = price_requests(logs, pricing)
    assert (history.overflow_turn, history.peak_prompt, window.overflow_turn) == (41, 50_000, None)
    assert ranking([history, window]) == [window]
    won = {(each.turns, each.gap): each.memory for each in winners(logs, pricing)}
    assert (won[30, 60], won[100, 60]) == ("history", "window")


@pytest.mark.parametrize(
    ("scenario", "agents"),
    [
        (conversation("Ida", "Bo", "Ida", roles={"Ida": "assistant"}), ("Ida",)),
        (conversation("User", "Planner", "tool", "Coder"), ("Planner", "Coder")),
        (conversation("Assistant", "Ida"), ("Assistant",)),
        (conversation("Ida", "Bo", "Ida"), ("Bo",)),
        (conversation("Ida", "Bo", "Cy"), ("Ida", "Bo", "Cy")),
        (conversation("user", "user"), ()),
    ],
)
def test_who_is_an_agent(scenario, agents):
    assert cast_of(scenario).agents == agents


def test_the_user_can_choose_the_agents():
    scenario = conversation("Ida", "Bo", "Cy", "Ida", "Bo")
    (log,) = logs_of(scenario, "history", agents=["bo"])
    assert log.requests.turn.tolist() == [1, 4]
    with pytest.raises(MemdashError, match="Choose agents from: Ida, Bo, Cy"):
        find_agents([scenario], ["Bo, Di"])
    assert find_agents([conversation("Roe, Ida", "Bo")], ["Roe, Ida"]) == ("Roe, Ida",)


def test_each_agent_has_its_own_prefix():
    (log,) = logs_of(conversation("user", "A", "B", "A", "B"), "history")
    first_of_a, first_of_b = log.requests.body[:2]
    assert log.requests.shared.tolist() == [0, 0, first_of_a, first_of_b]


def test_gaps_come_from_times_and_then_from_sessions():
    times = [START, START + timedelta(seconds=90), None, None, START - timedelta(days=1)]
    turns = (
        Turn(number, "user", "Hello.", at, session)
        for number, (at, session) in enumerate(zip(times, "aaabb", strict=True), 1)
    )
    (log,) = logs_of(Scenario("timed", tuple(turns)), "history")
    np.testing.assert_equal(log.requests.gap, [np.nan, 90, np.nan, np.inf, np.nan])


def test_tests_are_never_traffic():
    plain = conversation(*["user", "assistant"] * 3)
    tested = replace(plain, entries=(*plain.entries, Query(7, "user", "Which message?")))
    with_tests, without = (bills_of(each, "history", "rag") for each in (tested, plain))
    assert [(b.requests, b.usd) for b in with_tests] == [(b.requests, b.usd) for b in without]


def test_parallel_results_are_answered_by_one_request():
    speakers = ("user", "assistant", "tool", "tool", "assistant", "tool", "user", "assistant")
    scenario = conversation(*speakers, roles={name: name for name in speakers})
    answered = list(exchanges(scenario, cast_of(scenario)))
    assert [[turn.number for turn in each.messages] for each in answered] == [[1], [3, 4], [7]]
    assert answered[1].question == "Message 3.\nMessage 4."


def test_running_totals_of_history_match_its_prompts_written_out(outage):
    hourly = (replace(each, at=START + timedelta(hours=each.number)) for each in outage.entries)
    dated = replace(outage, entries=tuple(hourly))
    fast, written_out = logs_of(dated, "window", budget=10**6)
    np.testing.assert_equal(fast.requests.body, written_out.requests.body)
    np.testing.assert_equal(fast.requests.shared, written_out.requests.shared)


def test_compaction_shares_a_prefix_between_summaries_and_a_full_window_does_not(outage):
    one_agent = {"agents": ["Dovic"], "budget": 512}
    _, window, compaction = logs_of(outage, "window", "compaction", **one_agent)
    assert np.median(window.requests.shared[-20:]) == 0
    assert np.median(compaction.requests.shared[-20:]) > 256


def test_every_memory_pays_for_the_system_prompt_once():
    scenario = conversation("user", "assistant", "user", "assistant", system="Be brief. " * 40)
    history, window = logs_of(scenario, "window")
    assert history.requests.system.tolist() == [100, 100]
    assert window.requests.prompt.tolist() == history.requests.prompt.tolist()


def test_every_registered_memory_gets_a_bill_without_labels(outage):
    names = [n for n, k in memory_kinds().items() if not (k.needs_embeddings or k.always_policy)]
    unlabelled = replace(outage, labels=())
    history, *others = bills_of(unlabelled, *names, pricing=Pricing())
    assert len(others) >= 9
    for bill in others:
        assert (bill.error, bill.requests) == (None, history.requests)
        assert 0 < bill.uncached_usd - bill.usd_by_kind["upkeep"] < history.uncached_usd
        assert sum(bill.usd_by_kind.values()) == pytest.approx(bill.usd)


def test_a_memory_that_raises_becomes_an_error_and_the_rest_are_billed(monkeypatch):
    class Forgetful(HistoryMemory):
        def recall(self, question):
            raise KeyError("index")

    broken = replace(memory_kind("rag"), factory=Forgetful)
    monkeypatch.setitem(registry._BUILT_IN, "rag", broken)
    history, rag = bills_of(conversation("user", "assistant"), "history", "rag")
    assert rag.error == "talk: Turn 1: KeyError: 'index'"
    assert ranking([rag, history]) == [history]


def test_a_conversation_that_nobody_answers_costs_nothing():
    logs = logs_of(conversation("assistant"), "rag", "graph", upkeep=True)
    assert [(bill.requests, bill.usd) for bill in price_requests(logs, Pricing())] == [(0, 0)] * 3
    assert winners(logs, Pricing()) == ()


def test_upkeep_falls_only_on_memories_that_a_model_would_write(outage):
    names = ("rag", "graph", "compaction", "reflective")
    rag, *kept = bills_of(outage, *names, upkeep=True)
    assert rag.usd_by_kind["upkeep"] == 0
    assert all(bill.usd_by_kind["upkeep"] > 0 for bill in kept)
    assert bills_of(outage, "graph")[0].usd_by_kind["upkeep"] == 0


def test_what_a_real_model_spent_replaces_the_estimate():
    scenario = conversation("user", "assistant", "user", "assistant")
    ingest = Ingest("talk", "graph", 4, 0, write_input_tokens=10**6, write_output_tokens=10**5)
    run = Run(Spec(model="m", model_roles=("extractor",)), (scenario,), (), (ingest,))
    pricing = Pricing(upkeep_input_price=1, upkeep_output_price=5)
    (bill,) = price_requests(logs_of(scenario, "graph", upkeep=True), pricing, ["graph"], run)
    assert bill.usd_by_kind["upkeep"] == pytest.approx(1.5)


def test_cost_a_month_and_for_each_right_answer(outage):
    scenarios, spec = [outage, conversation("user", "assistant")], Spec(("rag",))
    run = run_benchmark(scenarios, spec)
    right = sum(bool(each.correct) for each in run.outcomes if not each.unanswerable)
    (bill,) = price_requests(request_logs(scenarios, spec), Pricing(volume=300), spec.memories, run)
    assert bill.monthly_usd == pytest.approx(bill.usd * 150)
    assert bill.right_answer_usd == pytest.approx(bill.usd / right)


def test_a_repeated_conversation_goes_on_in_number_and_time():
    entries = (Turn(1, "user", "Hi.", START), Query(2, "user", "Who?", at=START + timedelta(1)))
    longer = repeated(Scenario("short", entries), 2)
    assert [each.number for each in longer.entries] == [1, 2, 3, 4]
    assert longer.entries[-1].at == START + timedelta(2)
