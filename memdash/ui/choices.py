"""The choices that hold on every page. An arriving link is read before any page has declared its
own values, so these are all declared here."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from memdash.cost.pricing import DEFAULT_VOLUME
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.replay.spec import SINGLES, TYPES, Spec
from memdash.scoring.summary import MEASURES
from memdash.ui.kept import Kept

LARGEST_SETTING, LARGEST_TERM, LARGEST_COST = 10_000_000, 10**9, 1e12
SWITCH = {None: "auto", True: "on", False: "off"}  # for a setting that may be left to memdash


def between(least: float, most: float) -> Any:
    """The type of a number within limits, which a link must keep to as its widget does."""
    return Annotated[type(least), Field(ge=least, le=most)]


def _setting(name: str) -> Kept[Any]:
    single, default = SINGLES[name], getattr(Spec, name)
    kind: Any = TYPES[name]
    if single.choices:
        kind = Literal[single.choices]
    elif kind == bool | None:
        kind, default = Literal[tuple(SWITCH.values())], SWITCH[default]
    elif single.step:  # the budget's None follows the size of the conversations
        kind, default = between(1, LARGEST_SETTING) | None, None
    return Kept(name, kind, default, "sidebar")


def _term(name: str, kind: Any, default: Any) -> Kept[Any]:
    return Kept(name, kind, default, "terms")


SELECTION: Kept[list[str]] = Kept(
    "conversations", list[str], [], "sidebar", private=True, lasting=True, stored_as="selection"
)
SUCCESSFUL_ONLY = Kept("successful_only", bool, False, "sidebar")
MEMORIES = Kept("memories", list[str], list(DEFAULT_MEMORIES), "sidebar")
SETTINGS = {name: _setting(name) for name in SINGLES}

RUN: Kept[int | None] = Kept(
    "run", int | None, None, "everywhere", lasting=True, stored_as="opened run"
)
CONVERSATION: Kept[str | None] = Kept("conversation", str | None, None, "everywhere", private=True)
NO_TEXT = Kept("no_text", bool, False, "everywhere", lasting=True)

# By field of Pricing. A decimal is kept as it was typed; see typed_numbers.py.
DECIMALS = {
    "input_price": "Input (USD a million tokens)",
    "output_price": "Output (USD a million tokens)",
    "read_multiplier": "Cache read (× input)",
    "write_multiplier": "Cache write (× input)",
    "storage_price": "Storage (USD a million tokens an hour)",
    "tier_input_price": "Long input (USD a million tokens)",
    "tier_output_price": "Long output (USD a million tokens)",
    "upkeep_input_price": "Upkeep input price",
    "upkeep_output_price": "Upkeep output price",
}
COUNTS = {  # whole numbers, each with its label and its least value
    "gap": ("Gap between requests (s)", 0),
    "ttl": ("Lifetime (seconds)", 0),
    "cache_step": ("Step (tokens)", 1),
    "min_cacheable": ("Minimum (tokens)", 0),
    "tier_above": ("For prompts above (tokens)", 1),
    "system": ("System prompt and tools (tokens)", 0),
}
PRICES = {
    "model": _term("priced_model", str | None, None),
    "volume": _term("volume", between(1, LARGEST_TERM), DEFAULT_VOLUME),
    "price_date": _term("price_date", date | None, None),
    "upkeep": _term("upkeep", bool, False),
    "agents": Kept("agents", list[str], [], "terms", private=True),
    **{name: _term(name, str, "") for name in DECIMALS},
    **{name: _term(name, between(n, LARGEST_TERM) | None, None) for name, (_, n) in COUNTS.items()},
}
MIN_ACCURACY = _term("min_accuracy", between(0.0, 100.0) | None, None)
MAX_COST = _term("max_cost", between(0.0, LARGEST_COST) | None, None)
MEASURE = _term("measure", Literal[tuple(MEASURES)], "evidence")

ALL: tuple[Kept[Any], ...] = (
    RUN,
    SELECTION,
    SUCCESSFUL_ONLY,
    MEMORIES,
    *SETTINGS.values(),
    CONVERSATION,
    *PRICES.values(),
    MIN_ACCURACY,
    MAX_COST,
    MEASURE,
    NO_TEXT,
)
