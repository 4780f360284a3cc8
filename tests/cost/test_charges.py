"""The cache and the prices, on requests of known sizes."""

from datetime import UTC, date, datetime

import genai_prices
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.core import MemdashError
from memdash.cost.cache import CACHING, UNKNOWN, Requests, Usage, simulate
from memdash.cost.charges import charge
from memdash.cost.pricing import Pricing
from memdash.cost.rules import CacheRules
from memdash.cost.tariff import model_names

DAY = date(2026, 12, 1)


def usd(pricing, plain=0, read=0, written=0, output=0):
    usage = Usage(*(np.array([tokens]) for tokens in (plain, read, written, output, 0)))
    return sum(charge(usage, pricing.tariff).values())[0]


def requests(body, shared, gap=10.0, agent=0, system=0):
    count = len(body)
    return Requests(
        turn=np.arange(1, count + 1),
        agent=np.broadcast_to(agent, count),
        gap=np.broadcast_to(gap, count).astype(float),
        body=np.array(body),
        stable=np.array(body),
        shared=np.array(shared),
        output=np.zeros(count, int),
        system=np.full(count, system),
        system_id=np.zeros(count, int),
        warm=np.full(count, UNKNOWN),
        model=np.full(count, ""),
        long_lived=np.zeros(count, bool),
        miss_rate=np.zeros(count),
        late_miss_rate=np.zeros(count),
    )


def test_cache_writes_are_charged_once():
    pricing = Pricing(input_price=3, output_price=15)
    assert usd(pricing, plain=10, written=10_000, output=100) == pytest.approx(0.03903)


def test_cache_reads_are_charged_once():
    assert usd(Pricing(input_price=2), plain=2_000, read=8_000) == pytest.approx(0.0056)


def test_a_long_prompt_pays_its_tier_on_every_token():
    pricing = Pricing(input_price=2, tier_above=272_000, tier_input_price=4)
    assert usd(pricing, plain=300_000) == pytest.approx(1.20)
    assert usd(pricing, plain=272_000) == pytest.approx(0.544)
    assert usd(pricing, plain=10_000, read=290_000) == pytest.approx(0.04 + 0.116)


def test_short_requests_do_not_add_up_to_a_tier():
    tariff = Pricing(input_price=2, tier_above=272_000, tier_input_price=4).tariff
    usage = simulate(requests([200_000] * 2, [0, 0]), tariff.rules, "off")
    assert charge(usage, tariff)["plain"].sum() == pytest.approx(0.8)


@pytest.mark.parametrize("scale", [1, 100])
def test_every_listed_model_is_priced_as_genai_prices_does_it(scale):
    from genai_prices.data import providers

    models = {f"{p.id}:{m.id}": (p, m) for p in providers for m in p.models}
    plain, read, written, output = 700 * scale, 2_000 * scale, 500 * scale, 90
    usage = genai_prices.Usage(
        input_tokens=plain + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=output,
    )
    assert len(model_names()) > 50
    for name in model_names():
        provider, model = models[name]
        noon = datetime(2026, 12, 1, 12, tzinfo=UTC)
        theirs = model.calc_price(usage, provider, genai_request_timestamp=noon).total_price
        ours = usd(Pricing(name, DAY), plain, read, written, output)
        assert ours == pytest.approx(float(theirs)), name


@pytest.mark.parametrize(
    ("name", "ttl", "step"),
    [("claude-sonnet-4-6", 300, 1), ("openai/gpt-4o", 300, 128), ("GPT-5.6-terra", 1800, 1)],
)
def test_a_model_brings_its_providers_rules_and_their_dates(name, ttl, step):
    tariff = Pricing(name, DAY).tariff
    assert (tariff.rules.ttl, tariff.rules.cache_step) == (ttl, step)
    assert "2026-12-01" in tariff.source


def test_an_hours_lifetime_takes_the_dearer_write():
    assert Pricing("claude-sonnet-4-6", DAY).tariff.tiers[0].write == 3.75
    assert Pricing("claude-sonnet-4-6", DAY, ttl=3600).tariff.tiers[0].write == 6


@pytest.mark.parametrize(
    ("model", "ttl"), [("openrouter:anthropic/claude-haiku-4.5", 3600), ("gpt-5.6-terra", 43_200)]
)
def test_a_long_lifetime_with_no_listed_price_costs_twice_the_input(model, ttl):
    tariff = Pricing(model, DAY, ttl=ttl).tariff
    assert tariff.tiers[0].write == 2 * tariff.tiers[0].input
    assert "your changes" not in tariff.source


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "aws:regional.anthropic.claude-haiku-4-5"),
        ("bedrock/converse/global.anthropic.claude-opus-4-6-v1", "aws:global.anthropic.claude-op"),
        ("vertex_ai/claude-sonnet-4-5@20250929", "google:claude-sonnet-4-5"),
        ("gemini/gemini-2.5-flash", "google:gemini-2.5-flash"),
        ("models/gemini-2.5-flash", "google:gemini-2.5-flash"),
        ("meta-llama/llama-3.3-70b-instruct", "openrouter:meta-llama/llama-3.3-70b-instruct"),
    ],
)
def test_a_hosts_name_for_a_model_finds_its_own_price(name, model):
    assert Pricing(name, DAY).tariff.model.startswith(model)


def test_gemini_pro_has_a_window():
    assert Pricing("gemini-2.5-pro").tariff.context_limit == 1_048_576


def test_a_new_input_price_moves_the_cache_and_tier_prices_with_it():
    tariff = Pricing("gpt-5.6-terra", DAY, input_price=1).tariff
    assert [(tier.input, tier.output) for tier in tariff.tiers] == [(1, 12), (2, 18)]
    assert [tier.read for tier in tariff.tiers] == pytest.approx([0.1, 0.2])
    assert "with your changes" in tariff.source


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "gpt-4oo-mini"}, "Did you mean gpt-4o-mini"),
        ({"model": "openai:text-embedding-3-small"}, "Choose a chat model"),
        ({"model": "ollama/deepseek-r1"}, "no prices"),
        ({"input_price": -1}, "input-price"),
        ({"ttl": float("inf")}, "ttl"),
        ({"cache_step": 0}, "cache-step"),
        ({"input_price": 1, "tier_input_price": 2}, "tier-above"),
    ],
)
def test_bad_settings_say_what_to_do(settings, message):
    with pytest.raises(MemdashError, match=message):
        _ = Pricing(**settings).tariff


def test_the_lifetime_runs_from_the_last_use():
    sent = requests([2000] * 4, [0, 2000, 2000, 2000], gap=[0, 300, 300, 301])
    assert simulate(sent, CacheRules("")).read.tolist() == [0, 2000, 2000, 0]


def test_an_agents_cache_expires_while_others_talk():
    sent = requests([2000] * 5, [0, 0, 2000, 2000, 2000], gap=100, agent=[0, 1, 1, 1, 0])
    assert simulate(sent, CacheRules("")).read.tolist() == [0, 0, 2000, 2000, 0]


def test_conversations_share_no_cache():
    one = requests([300, 300], [0, 0], system=2000)
    assert simulate(Requests.joined([one, one]), CacheRules("")).read.tolist() == [0, 2000] * 2


def test_a_shared_prefix_below_the_minimum_is_not_read():
    assert simulate(requests([2000, 2000], [0, 1023]), CacheRules("")).read.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("breakpoints", "caching", "read"),
    [
        (False, "all", [0, 2000, 1500, 2500, 1800, 1200]),
        (True, "all", [0, 2000, 0, 2500, 1500, 0]),
        (True, "repeated", [0, 0, 0, 1500, 1500, 0]),
    ],
)
def test_a_provider_with_breakpoints_reads_only_where_one_was_written(breakpoints, caching, read):
    sent = requests([2000, 3000, 2500, 3500, 3000, 3000], [0, 2000, 1500, 2500, 1800, 1200])
    assert simulate(sent, CacheRules("", breakpoints=breakpoints), caching).read.tolist() == read


@pytest.mark.parametrize("caching", CACHING)
def test_no_request_is_billed_by_what_comes_after_it(caching):
    sent = requests([2000, 3000, 2500, 3500], [0, 2000, 1500, 2500])
    rules = CacheRules("", breakpoints=True)
    for count in (1, 2, 3):
        early, whole = (simulate(each, rules, caching) for each in (sent.take(range(count)), sent))
        assert early.written.tolist() == whole.written[:count].tolist()


def test_a_prefix_is_cached_in_whole_steps():
    usage = simulate(requests([1300, 1500], [0, 1300]), CacheRules("", cache_step=128))
    assert (usage.read.tolist(), usage.plain.tolist()) == ([0, 1280], [20, 92])


def test_the_system_prompt_can_be_cached_alone():
    usage = simulate(requests([300, 300], [0, 0], system=2000), CacheRules(""), "system")
    assert [usage.written.tolist(), usage.read.tolist()] == [[2000, 0], [0, 2000]]
    assert usage.plain.tolist() == [300, 300]


def test_storage_is_paid_until_the_next_use_or_expiry():
    tariff = Pricing(input_price=1, ttl=3600, storage_price=4).tariff
    usage = simulate(requests([10**6] * 2, [0, 10**6], gap=900), tariff.rules)
    assert charge(usage, tariff)["storage"].tolist() == pytest.approx([1, 4])


_REQUEST = st.tuples(
    st.integers(0, 4000), st.floats(0, 1), st.sampled_from([0, 200, np.inf]), st.integers(0, 2)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(_REQUEST, min_size=1), st.integers(0, 2000), st.sampled_from([1, 128]))
def test_every_token_is_billed_once_and_read_only_after_it_was_cached(rows, system, step):
    body, share, gap, agent = map(np.array, zip(*rows, strict=True))
    sent = requests(body, (body * share).astype(int), gap, agent, system)
    for caching in CACHING:
        usage = simulate(sent, CacheRules("", cache_step=step), caching)
        assert (usage.plain + usage.read + usage.written == sent.prompt).all()
        assert min(usage.plain.min(), usage.read.min(), usage.written.min()) >= 0
        held = {}
        for who, read, written in zip(agent, usage.read, usage.written, strict=True):
            assert read <= held.get(who, 0)
            held[who] = read + written
