"""One visitor's pricing settings, the controls for them, and the requests that they price."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memdash.conversation.exchanges import speakers
from memdash.conversation.model import Scenario
from memdash.cost.price_list import PriceList
from memdash.cost.pricing import DEFAULT_MODEL, Pricing
from memdash.cost.senders import RequestLog
from memdash.cost.tariff import model_names
from memdash.replay.spec import Spec
from memdash.store.records import from_json
from memdash.store.runs import PRICE_LIST
from memdash.sweep import compare
from memdash.ui import state
from memdash.ui.cache import cached
from memdash.ui.choices import COUNTS, DECIMALS, LARGEST_TERM, PRICES
from memdash.ui.tab import current_tab
from memdash.ui.typed_numbers import parse_decimal

_FROM_THE_LOG = ("gap", "system")
_TABS = {
    "Prices": ("input_price", "output_price", "read_multiplier", "write_multiplier"),
    "Cache": ("ttl", "min_cacheable", "cache_step", "storage_price"),
    "Long context": ("tier_above", "tier_input_price", "tier_output_price"),
    "Agents and upkeep": ("upkeep_input_price", "upkeep_output_price", "system"),
}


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


def billed_spec() -> Spec:
    return replace(state.current_spec(), protocol="fair")


def request_logs(
    scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing
) -> tuple[RequestLog, ...]:
    """Kept under all that decides the requests, and no price."""
    settings = replace(spec, context_limit=None), pricing.agents, pricing.upkeep
    return cached(
        ("requests", settings, *(each.digest for each in scenarios)),
        lambda report: compare.request_logs(scenarios, spec, pricing, report),
        "Replaying the requests",
    )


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
        "Sessions a month",
        1,
        LARGEST_TERM,
        step=1000,
        help="A session is a conversation, with those of its sub-agents.",
        **PRICES["volume"].widget(),
    )
    with gap:
        _field("gap")
    with more.popover("Prices and agents", icon=":material/tune:", width="stretch"):
        tabs = dict(zip(_TABS, st.tabs(list(_TABS)), strict=True))
        tabs["Prices"].date_input(
            "Prices on", None, format="YYYY-MM-DD", **PRICES["price_date"].widget()
        )
        with tabs["Agents and upkeep"]:
            _workload(scenarios)
        for title, names in _TABS.items():
            with tabs[title]:
                for name in names:
                    _field(name)
    return current_pricing()  # only now, so that a slip in one field leaves all on the page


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
    st.toggle(
        "A model does the upkeep",
        help="Adds an estimate for extraction, summaries and reflection. No model is called.",
        **PRICES["upkeep"].widget(),
    )


def _speakers(scenarios: Sequence[Scenario]) -> list[str]:
    return list(dict.fromkeys(name for scenario in scenarios for name in speakers(scenario)))


def _field(name: str) -> None:
    """A number that may be left empty, for the model's or the log's own."""
    options = {
        "placeholder": "As recorded" if name in _FROM_THE_LOG else "The model's",
        **PRICES[name].widget(),
    }
    if name in DECIMALS:
        st.text_input(DECIMALS[name], **options)
    else:
        text, least = COUNTS[name]
        st.number_input(text, least, LARGEST_TERM, None, **options)
