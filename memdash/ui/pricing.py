"""One visitor's pricing settings, the controls for them, and the requests that they price."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from memdash.conversation.exchanges import repeated, speakers
from memdash.conversation.model import Scenario
from memdash.core import Progress
from memdash.cost.pricing import DEFAULT_MODEL, DEFAULT_VOLUME, Pricing
from memdash.cost.requests import replay_requests
from memdash.cost.senders import RequestLog
from memdash.cost.tariff import model_names
from memdash.replay.parts import build_parts
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.ui import comparison, state
from memdash.ui.typed_numbers import parse_decimal

_MOST = 10**9
_DECIMALS = {
    "input_price": "Input (USD a million tokens)",
    "output_price": "Output (USD a million tokens)",
    "read_multiplier": "Read (× input)",
    "write_multiplier": "Write (× input)",
    "storage_price": "Storage",
    "tier_input_price": "Long input (USD a million tokens)",
    "tier_output_price": "Long output (USD a million tokens)",
    "upkeep_input_price": "Upkeep input price",
    "upkeep_output_price": "Upkeep output price",
}
_AGENTS: state.Kept[list[str]] = state.Kept("agents", list[str], [], with_run=True)
_PRICING = state.Kept("pricing", Pricing, Pricing(), with_run=True)


def current_pricing() -> Pricing:
    """What this visitor last set on the Cost page, with the sidebar's context limit."""
    return replace(_PRICING.get(), context_limit=state.current_spec().context_limit)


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

    changes = pricing.agents, pricing.upkeep, times
    name = "requests" if changes == (Pricing.agents, Pricing.upkeep, 1) else f"requests {changes}"
    unlimited = replace(spec, context_limit=None)
    return comparison.step(name, scenarios, unlimited, replay, "Replaying the requests")


def controls(scenarios: Sequence[Scenario]) -> Pricing:
    """Draw the settings in one row, and remember what they say."""
    model, volume, gap, more = st.columns([3, 2, 2, 2], vertical_alignment="bottom")
    usual = Pricing().as_applied(scenarios)
    logged = list(dict.fromkeys(each.tariff.model for each in usual if each.model))
    others = f" and {len(logged) - 1} more" if len(logged) > 1 else ""
    settings: dict[str, Any] = {
        "model": model.selectbox(
            "Model",
            model_names(),
            None,
            placeholder=f"As logged: {logged[0]}{others}" if logged else DEFAULT_MODEL,
            accept_new_options=True,
            help="Whose prices apply. Type any provider:model that genai-prices knows, "
            "or any other name with both its prices.",
            **_kept("priced_model", str | None, None),
        ),
        "volume": volume.number_input(
            "Conversations a month",
            0,
            _MOST,
            DEFAULT_VOLUME,
            1000,
            **_kept("volume", int, DEFAULT_VOLUME),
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
    # Read only now, so that a slip in one field leaves all the controls on the page.
    for name in _DECIMALS:
        settings[name] = parse_decimal(settings[name], _DECIMALS[name])
    if settings["input_price"] is not None:  # alone, it would stand for a model with free output
        settings["model"] = settings["model"] or usual[0].tariff.model
    _PRICING.set(Pricing(**settings))
    return current_pricing()


def _prices() -> dict[str, Any]:
    day = st.date_input(
        "Prices on", None, format="YYYY-MM-DD", **_kept("price_date", date | None, None)
    )
    return {
        "price_date": day,
        **_decimal("input_price"),
        **_decimal("output_price"),
    }


def _cache_rules() -> dict[str, Any]:
    left, right = st.columns(2)
    with left:
        settings = _decimal("read_multiplier")
        settings |= _optional("ttl", "Lifetime (seconds)", step=60)
        settings |= _optional("cache_step", "Step (tokens)", step=1, least=1)
    with right:
        settings |= _decimal("write_multiplier")
        settings |= _optional("min_cacheable", "Minimum (tokens)", step=128)
        storage = "USD for a million tokens kept for an hour, where a provider charges for that."
        settings |= _decimal("storage_price", explanation=storage)
    return settings


def _tier() -> dict[str, Any]:
    return {
        **_optional("tier_above", "For prompts above (tokens)", step=1000, least=1),
        **_decimal("tier_input_price"),
        **_decimal("tier_output_price"),
    }


def _workload(scenarios: Sequence[Scenario]) -> dict[str, Any]:
    names = (name for scenario in scenarios for name in speakers(scenario))
    agents = st.multiselect(
        "Agents",
        list(dict.fromkeys(names)),
        placeholder="By role, or else by the speakers",
        select_all=False,
        help="Each turn by an agent is one request, and each agent has its own cache.",
        **_AGENTS.widget(),  # not in the URL: these are names from the visitor's file
    )
    settings = _optional("system", "System prompt and tools (tokens)", "As in the file", 500)
    upkeep = st.toggle(
        "A model does the upkeep",
        help="Adds an estimate for extraction, summaries and reflection. No model is called.",
        **_kept("upkeep", bool, False),
    )
    left, right = st.columns(2)
    with left:
        settings |= _decimal("upkeep_input_price")
    with right:
        settings |= _decimal("upkeep_output_price")
    return {"agents": tuple(agents), "upkeep": upkeep, **settings}


def _optional(
    name: str,
    text: str,
    placeholder: str = "The model's",
    step: int = 1,
    explanation: str | None = None,
    least: int = 0,
) -> dict[str, Any]:
    """A whole number that may be left empty."""
    options = {"placeholder": placeholder, "help": explanation, **_kept(name, int | None, None)}
    return {name: st.number_input(text, least, _MOST, None, step, **options)}


def _decimal(name: str, explanation: str | None = None) -> dict[str, Any]:
    options = {"placeholder": "The model's", "help": explanation, **_kept(name, str, "")}
    return {name: st.text_input(_DECIMALS[name], **options)}


def _kept(name: str, kind: Any, default: Any) -> dict[str, Any]:
    return state.Kept(name, kind, default, with_run=True).widget(in_url=True)
