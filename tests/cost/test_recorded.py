"""Logs with usage: what is fitted to them, and how the modelled bill meets the recorded one."""

import json
from dataclasses import replace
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
from memdash.cost.fit import fit_prompts
from memdash.cost.formula import Chat
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.requests import replay_requests
from memdash.cost.senders import history_log
from memdash.cost.traffic import Traffic
from memdash.replay.parts import Parts
from memdash.replay.spec import Spec
from memdash.report.cost.recorded import recorded_finding, recorded_warnings, unlisted_warnings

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
        replay_requests([each], Spec(("window",), 300), Parts())[1].requests
        for each in (scenario, bare)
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


def test_the_modelled_bill_is_no_copy_so_it_parts_from_a_log_whose_cache_missed():
    usual, missed = checked(agent_log()), checked(agent_log(miss_at=(3, 6)))
    assert missed.total.modelled_usd == usual.total.modelled_usd
    assert "40% less than the recorded one" in recorded_warnings(missed)[0]


def test_one_log_that_parts_is_named_though_the_total_agrees():
    odd = replace(agent_log(3, miss_at=(1, 2)), name="odd one")
    (warning,) = recorded_warnings(checked(agent_log(80), odd))
    assert "In 1 of 2 logs" in warning
    assert "odd one" in warning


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


def test_a_logged_model_with_no_prices_is_named():
    scenario = agent_log(model="house-model-7")
    assert "house-model-7" in unlisted_warnings([scenario], Pricing())[0]
    typed = Pricing(input_price=6, output_price=30)
    assert not unlisted_warnings([scenario], typed)
    assert reconcile(logs_of(scenario), typed).total.usd == pytest.approx(
        2 * checked(scenario).total.usd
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
    fit = fit_prompts(grown.cumsum(), recorded)
    assert fit.prefix >= 0
    assert 0.5 <= fit.scale <= 4


def test_the_calculator_takes_a_logs_size():
    sent = Traffic.of(agent_log()).history
    chat = Chat.like(sent)
    assert (chat.turns, chat.assistant) == (10, 250)
    assert chat.input_tokens == pytest.approx(sent.prompt.sum(), rel=0.01)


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
