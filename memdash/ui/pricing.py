"""One visitor's pricing settings, the controls for them, and the requests that they price."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memdash.conversation.exchanges import repeated, speakers
from memdash.conversation.model import Scenario
from memdash.core import Progress
from memdash.cost.price_list import PriceList
from memdash.cost.pricing import DEFAULT_MODEL, Pricing
from memdash.cost.senders import RequestLog
from memdash.cost.tariff import model_names
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.store.records import from_json
from memdash.store.runs import PRICE_LIST
from memdash.sweep import compare
from memdash.ui import state
from memdash.ui.cache import cached
from memdash.ui.choices import DECIMALS, LARGEST_TERM, LEAST, PRICES
from memdash.ui.tab import current_tab
from memdash.ui.typed_numbers import parse_decimal


def current_pricing() -> Pricing:
    """The prices, volume and agents in the view, with the sidebar's context limit."""
    scenarios = state.selected_scenarios()
    chosen = {name: kept.get() for name, kept in PRICES.items()}
    chosen |= {name: parse_decimal(chosen[name], text) for name, text in DECIMALS.items()}
    chosen["agents"] = tuple(PRICES["agents"].get(_speakers(scenarios)))
    listed = _saved_prices()
    if chosen["input_price"] is not None:  # alone, it would stand for a model with free output
        usual = Pricing(price_list=listed).for_conversations(scenarios)
        chosen["model"] = chosen["model"] or usual.tariff.model
    return Pricing(**chosen, context_limit=state.current_spec().context_limit, price_list=listed)


def _saved_prices() -> PriceList | None:
    """The open run's list prices. One that was saved without them gets those of its day."""
    if not (opened := current_tab().opened):
        return None
    text = (opened.saved.terms or {}).get(PRICE_LIST)
    return from_json(PriceList, text) if text else PriceList(opened.saved.saved_at.date())


def billed_spec(run: Run) -> Spec:
    """The current settings. If a model wrote the run's memories, its stored replies do again."""
    spec = replace(state.current_spec(), protocol="fair")
    if state.opened_run():  # its replies may be on another machine
        return spec
    return replace(spec, model=run.spec.model, model_roles=run.spec.model_roles)


def request_logs(
    scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing, times: int = 1
) -> tuple[RequestLog, ...]:
    """Kept under all that decides the requests, and no price."""

    def replay(report: Progress) -> tuple[RequestLog, ...]:
        played = [repeated(scenario, times) for scenario in scenarios]
        return compare.request_logs(played, spec, pricing, report)

    changes = pricing.agents, pricing.upkeep, times
    key = ("requests", replace(spec, context_limit=None), changes, *(s.digest for s in scenarios))
    return cached(key, replay, "Replaying the requests")


def controls(scenarios: Sequence[Scenario]) -> Pricing:
    """Draw the settings in one row, and return what they say."""
    model, volume, gap, more = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
    usual = Pricing().as_applied(scenarios)
    logged = list(dict.fromkeys(each.tariff.model for each in usual if each.model))
    others = f" and {len(logged) - 1} more" if len(logged) > 1 else ""
    model.selectbox(
        "Model",
        model_names(),
        None,
        placeholder=f"As logged: {logged[0]}{others}" if logged else DEFAULT_MODEL,
        accept_new_options=True,
        help="Whose prices apply. Type any provider:model that genai-prices knows, "
        "or any other name with both its prices.",
        **PRICES["model"].widget(),
    )
    volume.number_input(
        "Conversations a month",
        1,
        LARGEST_TERM,
        step=1000,
        help="Or sessions: a conversation and those of its sub-agents count as one.",
        **PRICES["volume"].widget(),
    )
    with gap:
        explanation = "Seconds from one request to the next, in place of the turns' own times."
        _optional("gap", "Gap (seconds)", "As recorded", 60, explanation)
    with more.popover("Prices and agents", icon=":material/tune:", width="stretch"):
        prices, cache, tier, work = st.tabs(
            ["Prices", "Cache", "Long context", "Agents and upkeep"]
        )
        with prices:
            st.date_input("Prices on", None, format="YYYY-MM-DD", **PRICES["price_date"].widget())
            _decimal("input_price")
            _decimal("output_price")
        with cache:
            _cache_rules()
        with tier:
            _optional("tier_above", "For prompts above (tokens)", step=1000)
            _decimal("tier_input_price")
            _decimal("tier_output_price")
        with work:
            _workload(scenarios)
    return current_pricing()  # only now, so that a slip in one field leaves all on the page


def _cache_rules() -> None:
    left, right = st.columns(2)
    with left:
        _decimal("read_multiplier")
        _optional("ttl", "Lifetime (seconds)", step=60)
        _optional("cache_step", "Step (tokens)")
    with right:
        _decimal("write_multiplier")
        _optional("min_cacheable", "Minimum (tokens)", step=128)
        storage = "USD for a million tokens kept for an hour, where a provider charges for that."
        _decimal("storage_price", storage)


def _workload(scenarios: Sequence[Scenario]) -> None:
    names = _speakers(scenarios)
    st.multiselect(
        "Agents",
        names,
        placeholder="By role, or else by the speakers",
        select_all=False,
        help="Each turn by an agent is one request, and each agent has its own cache.",
        **PRICES["agents"].widget(names),
    )
    _optional("system", "System prompt and tools (tokens)", "As in the file", 500)
    st.toggle(
        "A model does the upkeep",
        help="Adds an estimate for extraction, summaries and reflection. No model is called.",
        **PRICES["upkeep"].widget(),
    )
    left, right = st.columns(2)
    with left:
        _decimal("upkeep_input_price")
    with right:
        _decimal("upkeep_output_price")


def _speakers(scenarios: Sequence[Scenario]) -> list[str]:
    return list(dict.fromkeys(name for scenario in scenarios for name in speakers(scenario)))


def _optional(
    name: str,
    text: str,
    placeholder: str = "The model's",
    step: int = 1,
    explanation: str | None = None,
) -> None:
    """A whole number that may be left empty."""
    options = {"placeholder": placeholder, "help": explanation, **PRICES[name].widget()}
    st.number_input(text, LEAST[name], LARGEST_TERM, None, step, **options)


def _decimal(name: str, explanation: str | None = None) -> None:
    options = {"placeholder": "The model's", "help": explanation, **PRICES[name].widget()}
    st.text_input(DECIMALS[name], **options)
