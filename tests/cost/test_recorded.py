"""Logs with usage: what is fitted to them, and how the modelled bill meets the recorded one."""

import json
import re
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_agent_logs
from memdash.conversation.exchanges import repeated
from memdash.conversation.model import Scenario
from memdash.core import Turn, Usage
from memdash.cost.bills import bill_of
from memdash.cost.fit import fit_prompts, restarts
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.senders import history_log
from memdash.cost.traffic import Traffic
from memdash.replay.spec import Spec
from memdash.report.cost.recorded import (
    recorded_figures,
    recorded_finding,
    recorded_warnings,
    unlisted_warnings,
)
from memdash.report.cost.text import bill_figures, bill_finding, month_basis, token_rows
from memdash.sweep.compare import request_logs

LOGS = Path(__file__).parents[1] / "importers" / "exports"
SONNET, HAIKU = "claude-sonnet-4-6", "claude-haiku-4-5"


def agent_log(requests=10, model=SONNET, compact_at=None, miss_at=(), writes="written"):
    """Each line is 100 estimated tokens and 200 billed ones, behind a hidden prefix of 10,000."""
    turns, last, prompt = [], 0, 9_800
    for request in range(requests):
        prompt += 400
        if request == compact_at:
            prompt, last = 10_500, 10_000
        read = 0 if request in miss_at else last
        usage = Usage(read=read, output=250, **{writes: prompt - read})
        turns += [
            Turn(2 * request + 1, "user", "u" * 393, role="user"),
            Turn(2 * request + 2, "agent", "a" * 392, role="assistant", model=model, usage=usage),
        ]
        last = prompt
    return Scenario(model, tuple(turns))


def logs_of(*scenarios):
    return [history_log(Traffic.of(scenario)) for scenario in scenarios]


def checked(*scenarios):
    return reconcile(logs_of(*scenarios), Pricing())


def test_the_hidden_prefix_and_the_scale_apply_to_every_memory():
    scenario = agent_log()
    bare = replace(scenario, entries=tuple(replace(turn, usage=None) for turn in scenario.turns))
    fitted, estimated = (
        request_logs([each], Spec(("window",), 300))[1].requests for each in (scenario, bare)
    )
    assert fitted.system == pytest.approx(10_000, abs=10)
    assert fitted.body == pytest.approx(2 * estimated.body, rel=0.01)
    assert (fitted.output[0], estimated.output[0]) == (250, 98)


def test_a_log_that_follows_the_cache_rules_is_modelled_closely():
    found = checked(agent_log())
    # 13,800 tokens written, 106,200 read and 2,500 output.
    assert found.total.usd == pytest.approx((13_800 * 3.75 + 106_200 * 0.3 + 2_500 * 15) / 1e6)
    assert recorded_finding(found) == "Recorded $0.121, modelled $0.121: within 1%."
    assert not recorded_warnings(found)


def with_images(scenario):
    """Its later prompts are far longer than their text."""
    turns = (
        replace(turn, usage=replace(turn.usage, plain=50_000))
        if turn.usage and turn.number > 2
        else turn
        for turn in scenario.turns
    )
    return replace(scenario, entries=tuple(turns))


def test_a_logs_rate_of_misses_applies_to_every_memory():
    missed = agent_log(miss_at=(3, 6))
    total = checked(missed).total
    assert total.miss_rate == pytest.approx((11_000 + 12_200) / 106_200)
    assert abs(total.error) < 0.01
    usual, worse = (
        bill_of(request_logs([each], Spec(("window",), 300))[1:], Pricing())
        for each in (agent_log(), missed)
    )
    assert worse.read_share == pytest.approx(usual.read_share * (1 - total.miss_rate), rel=0.01)


def test_misses_after_an_hour_have_a_rate_of_their_own():
    turns = []
    for turn in agent_log(model="gpt-5.5", miss_at=(5,), writes="plain").turns:
        minutes = turn.number + 120 * (turn.number > 10)
        turns.append(replace(turn, at=datetime(2026, 7, 1) + timedelta(minutes=minutes)))
    logs = logs_of(Scenario("late", tuple(turns)))
    assert bill_of(logs, Pricing(gap=60)).read_share > 0.85
    assert bill_of(logs, Pricing(gap=7200, volume=1)).read_share == 0


def test_a_log_that_never_cached_has_no_misses():
    uncached = agent_log(miss_at=range(10), writes="plain")
    assert abs(checked(uncached).total.error) < 0.01
    assert bill_of(logs_of(uncached), Pricing()).read_share > 0.85


def test_the_modelled_bill_is_no_copy_so_it_parts_from_a_log_with_more_than_text():
    assert "from the recorded one" in recorded_warnings(checked(with_images(agent_log())))[0]


def test_one_log_that_parts_is_named_though_the_total_agrees():
    odd = replace(with_images(agent_log(3)), name="odd one")
    (warning,) = recorded_warnings(checked(agent_log(200), odd))
    assert "In 1 of 2 logs" in warning
    assert "odd one" in warning


def test_sub_agents_add_to_their_sessions_month():
    parent = replace(agent_log(), session_key="s")
    helpers = [
        replace(agent_log(1), name=str(n), session_key="s", sub_agent=True) for n in range(8)
    ]
    alone, together = (bill_of(logs_of(parent, *more), Pricing()) for more in ((), helpers))
    assert (together.conversations, together.sessions) == (9, 1)
    assert together.monthly_usd == pytest.approx(together.usd * 10_000)
    assert together.monthly_usd > alone.monthly_usd


def test_turns_copied_from_a_parent_are_no_requests():
    turns = [replace(turn, inherited=turn.number <= 8) for turn in agent_log().turns]
    fork = Scenario("fork", tuple(turns))
    assert bill_of(logs_of(fork), Pricing()).requests == checked(fork).total.requests == 6
    assert abs(checked(fork).total.error) < 0.01


@pytest.mark.parametrize(("model", "times"), [("claude-opus-4-8", 2), ("claude-opus-4-6", 6)])
def test_fast_mode_has_its_own_prices(model, times):
    usual = agent_log(model=model)
    turns = (replace(t, usage=t.usage and replace(t.usage, fast=True)) for t in usual.turns)
    fast = Scenario("fast", tuple(turns))
    assert checked(fast).total.usd == pytest.approx(times * checked(usual).total.usd)
    bills = [bill_of(logs_of(each), Pricing()).usd for each in (usual, fast)]
    assert bills[1] == pytest.approx(times * bills[0])


def test_the_items_add_up_with_storage_upkeep_tiers_and_several_models():
    logs = logs_of(agent_log(), agent_log(model=HAIKU))
    logs = [replace(log, upkeep=log.upkeep + 500) for log in logs]
    pricing = Pricing(storage_price=4, tier_above=12_000, tier_input_price=9)
    bill = bill_of(logs, pricing)
    cells = " ".join(" ".join(row.values()) for row in token_rows([bill], Spec()))
    products = re.findall(r"([\d,]+) × \$([\d.]+)", cells)
    by_hand = sum(int(tokens.replace(",", "")) * float(usd) for tokens, usd in products) / 1e6
    assert {item.kind for item in bill.items} >= {"storage", "upkeep"}
    assert by_hand == pytest.approx(bill.usd, rel=1e-4)
    assert month_basis([bill]) == f"10,000 sessions a month on {HAIKU} and {SONNET}"


def test_a_compaction_spoils_neither_the_fit_nor_the_modelled_bill():
    scenario = agent_log(60, compact_at=30)
    total = checked(scenario).total
    assert (total.compactions, total.fit.scale) == (1, pytest.approx(2, abs=0.01))
    assert abs(total.error) < 0.03
    assert bill_of(logs_of(scenario), Pricing()).cached_usd > 1.1 * total.usd


def test_an_abandoned_request_is_recorded_and_modelled_but_is_no_memorys_request():
    rewound = ((SONNET, Usage(read=11_400, written=400, output=4_000)),)
    scenario = replace(agent_log(), side_requests=rewound)
    total = checked(scenario).total
    assert (total.requests, total.side_requests) == (11, 1)
    assert abs(total.error) < 0.02
    assert bill_of(logs_of(scenario), Pricing()).requests == 10


def test_each_log_of_a_folder_is_billed_at_its_own_model_unless_one_is_chosen():
    logs = logs_of(agent_log(), agent_log(model=HAIKU))
    own, chosen = bill_of(logs, Pricing()), bill_of(logs, Pricing(SONNET))
    assert own.cached_usd == pytest.approx(chosen.cached_usd * (1 + 1 / 3) / 2)
    assert reconcile(logs, Pricing(SONNET)).total.usd == pytest.approx(own.cached_usd, rel=0.01)


def test_a_change_of_model_starts_a_cold_cache():
    turns = agent_log().turns
    switched = Scenario("mixed", (*turns[:10], *agent_log(model=HAIKU).turns[10:]))
    bill = bill_of(logs_of(switched), Pricing())
    assert bill.tokens_by_kind["written"] == pytest.approx(11_800 + 13_800, rel=0.01)


def test_a_log_that_wrote_for_an_hour_is_billed_so():
    scenario = agent_log(writes="written_1h")
    assert abs(checked(scenario).total.error) < 0.01
    assert bill_of(logs_of(scenario), Pricing()).tariffs[0].tiers[0].write == 6
    assert bill_of(logs_of(scenario), Pricing(ttl=300)).tariffs[0].tiers[0].write == 3.75


def test_a_few_requests_to_a_model_with_no_price_are_left_out_of_the_dollars():
    both = agent_log(), agent_log(2, model="house-model-7")
    assert checked(*both).total.usd == checked(both[0]).total.usd
    assert "left out of the dollars" in unlisted_warnings(both, Pricing())[0]


def test_a_model_on_no_list_gets_tokens_without_dollars_until_it_has_a_price():
    scenario = agent_log(model="house-model-7")
    bill = bill_of(logs_of(scenario), Pricing())
    assert bill.usd == pytest.approx(13_800 * 1.25 + 106_200 * 0.1, rel=0.01)
    assert bill_figures(bill)["cached_usd"] is recorded_figures(checked(scenario))["usd"] is None
    assert "$" not in bill_finding([bill], Spec()) + recorded_finding(checked(scenario))
    assert "house-model-7" in unlisted_warnings([scenario], Pricing())[0]
    typed = Pricing(input_price=6, output_price=30)
    assert not unlisted_warnings([scenario], typed)
    assert reconcile(logs_of(scenario), typed).total.usd == pytest.approx(
        2 * checked(agent_log()).total.usd
    )


def test_playing_a_log_again_adds_to_its_bill_and_not_to_what_it_recorded():
    once, twice = agent_log(), repeated(agent_log(), 2)
    assert checked(twice).total == checked(once).total
    assert bill_of(logs_of(twice), Pricing()).tokens_by_kind["output"] == 5_000


def test_the_bundled_logs_say_that_their_usage_is_invented():
    assert "invented" in recorded_finding(checked(*bundled_agent_logs()))


def test_one_request_keeps_a_scale_of_one():
    fit = checked(agent_log(1)).total.fit
    assert (fit.scale, fit.prefix) == (1, 10_100)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 10**5), st.integers(1, 10**6)), min_size=1))
def test_any_usage_gives_a_fit_that_can_be_billed(requests):
    grown, recorded = np.array(requests).T
    fit = fit_prompts(grown.cumsum(), recorded, restarts(recorded))
    assert fit.prefix >= 0
    assert 0.5 <= fit.scale <= 4


@pytest.mark.parametrize(
    ("file", "replayed", "recorded", "usd"),
    [
        ("claude_code_split.jsonl", 3, (3, 9, 24_400, 400, 12_100, 265), 0.085422),
        ("claude_code_compacted.jsonl", 3, (4, 12, 8_000, 3_960, 0, 42), 0.017916),
        ("codex_rollout.jsonl", 3, (3, 6_540, 12_160, 0, 0, 310), 0.012795),
        ("langfuse_trace.json", 2, (2, 1_276, 1_024, 0, 0, 100), 0.002723),
        ("openinference_otlp.json", 6, (2, 1_278, 1_152, 0, 0, 20), 0.0019415),
    ],
)
def test_the_command_reports_what_each_format_recorded(memdash, file, replayed, recorded, usd):
    code, printed, errors = memdash("cost", LOGS / file, "--memory", "history", "--json")
    assert code == 0, errors
    found = json.loads(printed)
    names = ("requests", "plain", "read", "written", "written_1h", "output")
    assert tuple(found["recorded"][name] for name in names) == recorded
    assert found["recorded"]["usd"] == pytest.approx(usd)
    assert found["rows"][0]["requests"] == replayed
    assert found["tariff"]["model"].endswith(SONNET if "claude" in file else "gpt-5")
