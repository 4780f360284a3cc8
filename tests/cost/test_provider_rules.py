"""Each provider's minimums, lifetimes and limits, and where the cache point goes."""

from dataclasses import replace
from pathlib import Path

import pytest

from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Snippet, Turn
from memdash.cost.bills import bill_of
from memdash.cost.pricing import Pricing
from memdash.cost.traffic import Traffic
from memdash.dialogue import Dialogue
from memdash.importers.load import load_path
from memdash.replay.request import Layout, Request
from memdash.replay.spec import Spec
from memdash.report.cost.text import bill_warnings
from memdash.sweep.recorder import Recorder
from memdash.text import estimate_tokens
from tests.bills import bills_of

HAIKU_CHAT = Path(__file__).parent / "logs" / "haiku_minimum.json"
TOOL_USE = Path(__file__).parents[1] / "importers" / "exports" / "tools_openai.json"
HISTORY = Spec(("history",))


def history_bill(file, pricing):
    return bills_of(load_path(file).scenarios, HISTORY, pricing)[0]


def talk(exchanges):
    """Each line and its newline are 1,000 tokens."""
    turns = (
        Turn(number, ("agent", "human")[number % 2], f"{number} ".ljust(3992, "x"))
        for number in range(1, 2 * exchanges + 1)
    )
    return Scenario("talk", tuple(turns))


@pytest.mark.parametrize(
    ("model", "minimum", "ttl"),
    [
        ("claude-haiku-4-5-20251001", 4096, 300),
        ("openrouter:anthropic/claude-haiku-4.5", 4096, 300),
        ("claude-opus-4-5", 4096, 300),
        ("claude-opus-4-6", 4096, 300),
        ("claude-opus-4-7", 2048, 300),
        ("claude-sonnet-4-6", 1024, 300),
        ("claude-sonnet-5-5", 512, 300),
        ("claude-haiku-5-5", 512, 300),
        ("claude-opus-5", 512, 300),
        ("claude-fable-5", 512, 300),
        ("gpt-4o", 1024, 300),
        ("gpt-4.1", 1024, 86_400),
        ("gpt-5", 1024, 86_400),
        ("gpt-5-mini", 1024, 300),
        ("gpt-5.5", 1024, 86_400),
        ("gpt-5.6-terra", 1024, 1800),
        ("gemini-2.5-flash", 2048, 300),
        ("gemini-3.1-pro-preview", 4096, 300),
        ("gemini-3.8-flash", 4096, 300),
    ],
)
def test_a_model_brings_its_own_minimum_and_lifetime(model, minimum, ttl):
    rules = Pricing(model).tariff.rules
    assert (rules.min_cacheable, rules.ttl) == (minimum, ttl)


def test_nothing_is_cached_below_haikus_minimum():
    bill = history_bill(HAIKU_CHAT, Pricing("claude-haiku-4-5", system=2000))
    assert bill.read_share == 0
    assert bill.usd == bill.cached_usd == bill.uncached_usd == pytest.approx(0.01808, rel=0.01)


def test_tool_definitions_are_input_and_calls_are_output():
    bill = history_bill(TOOL_USE, Pricing("gpt-5"))
    (scenario,) = load_path(TOOL_USE).scenarios
    (without,) = bills_of([replace(scenario, tools=())], HISTORY, Pricing("gpt-5"))
    assert bill.requests == 3
    assert 3 * (bill.peak_prompt - without.peak_prompt) >= 810
    assert bill.tokens_by_kind["output"] >= 124


def test_the_months_traffic_keeps_a_system_prompt_warm():
    def written(volume):
        pricing = Pricing(system=10_000, gap=600, volume=volume)
        (bill,) = bills_of([talk(10)], Spec(("window",)), pricing)
        return bill.caching, bill.tokens_by_kind["written"]

    # 864 other conversations, of 10 requests that hold it for 300 s, make one holder on average.
    assert written(865) == ("system", pytest.approx(100_000 / 2.71828, rel=0.001))
    assert written(10_000) == ("system", 0)
    assert written(1) == ("off", 0)


def test_a_lifetime_that_is_not_sold():
    with pytest.raises(MemdashError, match=r"1 day is sold.*300 \(5 min\) or 3600 \(1 h\)"):
        _ = Pricing("claude-sonnet-4-6", ttl=86_400).tariff
    assert Pricing("gpt-5", ttl=86_400).tariff.rules.ttl == 86_400
    bills = bills_of([talk(2)], HISTORY, Pricing(ttl=600))
    assert "10 min is not sold" in bill_warnings(bills, HISTORY)[0]


def test_gpt_5_takes_less_input_than_its_window():
    (bill,) = bills_of([talk(150)], HISTORY, Pricing("gpt-5"))
    assert (bill.tariffs[0].context_limit, bill.overflow_turn) == (272_000, 273)


def test_an_unlisted_model_is_billed_at_the_prices_typed_in():
    pricing = Pricing("house-model-7", input_price=2, output_price=10)
    (bill,) = bills_of([talk(1)], HISTORY, pricing)
    assert bill.uncached_usd == pytest.approx(0.012, rel=0.01)
    with pytest.raises(MemdashError, match="give its input and output prices"):
        _ = replace(pricing, output_price=None).tariff


def test_a_volume_of_nothing_is_refused():
    with pytest.raises(MemdashError, match='"volume" is 0'):
        Pricing(volume=0)


def recorded_bill(context_of):
    traffic = Traffic.of(talk(10))
    recorder, request = Recorder(traffic, Dialogue()), None
    for exchange in traffic.exchanges:
        context = context_of(traffic.scenario.turns[: exchange.messages[0].number - 1])
        lines = [*context, *map(Snippet.of, exchange.messages)]
        stable = next((at for at, each in enumerate(lines) if each.appended), len(lines))
        request = Request.of(Layout(lines, len(context), stable), request, estimate_tokens)
        recorder.add(exchange, request, set())
    return bill_of([recorder.log("window")], Pricing(input_price=1, min_cacheable=0))


def test_lines_appended_for_one_request_are_never_written_to_the_cache():
    def window_and_recall(held):
        recalled = Snippet(f"{len(held)} ".ljust(3999, "r"), (1,), appended=True)
        return [*map(Snippet.of, held), recalled]

    bill = recorded_bill(window_and_recall)
    assert bill.caching == "all"
    assert bill.tokens_by_kind["plain"] == pytest.approx(20_000, abs=10)
    assert bill.tokens_by_kind["written"] == pytest.approx(18_000, abs=10)


def test_the_cache_point_goes_before_lines_that_the_next_request_changes():
    def old_lines_cut_short(held):
        cleared = (Snippet(turn.line[:2000], (turn.number,)) for turn in held[:-4])
        return [*cleared, *map(Snippet.of, held[-4:])]

    bill = recorded_bill(old_lines_cut_short)
    assert bill.caching == "repeated"
    assert bill.usd < min(bill.cached_usd, bill.uncached_usd)
