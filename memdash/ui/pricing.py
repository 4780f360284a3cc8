"""One visitor's pricing settings, the controls for them, and the requests that they price."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from memdash.bench.parts import build_parts
from memdash.bench.run import Run, Spec
from memdash.core import Progress
from memdash.cost.bills import Bill, price_requests
from memdash.cost.pricing import DEFAULT_MODEL, DEFAULT_VOLUME, Pricing
from memdash.cost.requests import RequestLog, replay_requests
from memdash.cost.tariff import model_names
from memdash.scenario.exchanges import repeated, speakers
from memdash.scenario.model import Scenario
from memdash.ui import state
from memdash.ui.cache import cached
from memdash.ui.widgets import KEPT

_MOST = 10**9


def current_pricing() -> Pricing:
    """What this visitor last set on the Cost page, with the sidebar's context limit."""
    pricing = st.session_state.get("pricing", Pricing())
    return replace(pricing, context_limit=state.current_spec().context_limit)


def current_bills(run: Run) -> tuple[Bill, ...]:
    """The bills for `state.current_run()` under `current_pricing()`."""
    spec, pricing = billed_spec(run), current_pricing()
    return price_requests(request_logs(run.scenarios, spec, pricing), pricing, spec.memories, run)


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
        parts = build_parts(spec, report)
        return replay_requests(played, spec, parts, pricing.agents, pricing.upkeep, report)

    digests = (scenario.digest for scenario in scenarios)
    key = ("requests", replace(spec, context_limit=None), pricing.agents, pricing.upkeep, times)
    return cached((*key, *digests), replay, "Replaying the requests")


def controls(scenarios: Sequence[Scenario]) -> Pricing:
    """Draw the settings in one row, and remember what they say."""
    model, volume, gap, more = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
    names = model_names()
    settings: dict[str, Any] = {
        "model": model.selectbox(
            "Model",
            names,
            names.index(DEFAULT_MODEL),
            key="priced_model",
            accept_new_options=True,
            help="Whose prices apply. Type any provider:model that genai-prices knows.",
            **KEPT,
        ),
        "volume": volume.number_input(
            "Conversations a month", 0, _MOST, DEFAULT_VOLUME, 1000, key="volume", **KEPT
        ),
    }
    with gap:
        explanation = "Seconds from one request to the next, in place of the turns' own times."
        settings |= _optional("gap", "Gap (seconds)", "As recorded", 60, explanation)
    with more.popover("Prices and agents", icon=":material/tune:", width="stretch"):
        prices, cache, tier, work = st.tabs(
            ["Prices", "Cache", "Long context", "Agents and upkeep"]
        )
        with prices:
            settings |= _prices()
        with cache:
            settings |= _cache_rules()
        with tier:
            settings |= _tier()
        with work:
            settings |= _workload(scenarios)
    st.session_state["pricing"] = Pricing(**settings)
    return current_pricing()


def _prices() -> dict[str, Any]:
    day = st.date_input("Prices on", None, key="price_date", format="YYYY-MM-DD", **KEPT)
    return {
        "price_date": day,
        **_optional("input_price", "Input (USD a million tokens)", step=0.25),
        **_optional("output_price", "Output (USD a million tokens)", step=0.25),
    }


def _cache_rules() -> dict[str, Any]:
    left, right = st.columns(2)
    with left:
        settings = _optional("read_multiplier", "Read (× input)", step=0.05)
        settings |= _optional("ttl", "Lifetime (seconds)", step=60)
        settings |= _optional("cache_step", "Step (tokens)", step=1, least=1)
    with right:
        settings |= _optional("write_multiplier", "Write (× input)", step=0.05)
        settings |= _optional("min_cacheable", "Minimum (tokens)", step=128)
        storage = "USD for a million tokens kept for an hour, where a provider charges for that."
        settings |= _optional("storage_price", "Storage", step=0.25, explanation=storage)
    return settings


def _tier() -> dict[str, Any]:
    return {
        **_optional("tier_above", "For prompts above (tokens)", step=1000, least=1),
        **_optional("tier_input_price", "Long input (USD a million tokens)", step=0.25),
        **_optional("tier_output_price", "Long output (USD a million tokens)", step=0.25),
    }


def _workload(scenarios: Sequence[Scenario]) -> dict[str, Any]:
    agents = st.multiselect(
        "Agents",
        list(dict.fromkeys(name for scenario in scenarios for name in speakers(scenario))),
        key="agents",
        persist_state="session",  # not in the URL: these are names from the visitor's file
        placeholder="By role, or else by the speakers",
        select_all=False,
        help="Each turn by an agent is one request, and each agent has its own cache.",
    )
    settings = _optional("system", "System prompt and tools (tokens)", "As in the file", 500)
    upkeep = st.toggle(
        "A model does the upkeep",
        key="upkeep",
        help="Adds an estimate for extraction, summaries and reflection. No model is called.",
        **KEPT,
    )
    left, right = st.columns(2)
    with left:
        settings |= _optional("upkeep_input_price", "Upkeep input price", step=0.25)
    with right:
        settings |= _optional("upkeep_output_price", "Upkeep output price", step=0.25)
    return {"agents": tuple(agents), "upkeep": upkeep, **settings}


def _optional(
    name: str,
    text: str,
    placeholder: str = "The model's",
    step: float = 1,
    explanation: str | None = None,
    least: int = 0,
) -> dict[str, Any]:
    """A number that may be left empty. It is whole if `step` is."""
    number = type(step)
    value = st.number_input(
        text,
        number(least),
        number(_MOST),
        None,
        step,
        format="%d" if number is int else "%g",
        key=name,
        placeholder=placeholder,
        help=explanation,
        **KEPT,
    )
    return {name: value}
