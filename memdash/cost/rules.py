"""The rules that genai-prices lacks. Edit the table and its date when a provider does."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

RULES_DATE = "December 2026"

# For a price typed in without a listed model.
READ_MULTIPLIER = 0.1
WRITE_MULTIPLIER = 1.25
# A write for the longer of two lifetimes, where genai-prices has no price for that.
LONG_WRITE_MULTIPLIER = 2

HOUR = 3600
_DAY = 24 * HOUR


@dataclass(frozen=True)
class CacheRules:
    name: str
    ttl: float = 300  # seconds since the prefix was last used
    min_cacheable: int = 1024
    cache_step: int = 1  # a prefix is cached in whole steps of this many tokens
    storage_price: float = 0  # USD a million tokens an hour
    lifetimes: tuple[float, ...] = ()  # those that the provider sells; none: any
    breakpoints: bool = False  # a prefix is read only where an earlier request marked it

    def cacheable(self, tokens: np.ndarray) -> np.ndarray:
        """How much of a prefix of this length the cache can hold."""
        extra = tokens - self.min_cacheable
        return np.where(extra >= 0, tokens - extra % self.cache_step, 0)


_ANTHROPIC = CacheRules("Anthropic", lifetimes=(300, HOUR), breakpoints=True)
# OpenAI's short cache lasts 5 to 10 minutes, and up to an hour when its servers are quiet.
_OPENAI = CacheRules("OpenAI before 5.6", cache_step=128, lifetimes=(300, HOUR))
_OPENAI_MARKED = CacheRules("OpenAI 5.6 on", 1800, lifetimes=(1800, 12 * HOUR), breakpoints=True)
_GEMINI = CacheRules("Gemini implicit")

# The first pattern that is found in a model's id wins, whoever hosts the model.
_TABLE = (
    (r"claude-(haiku-4.5|opus-4.[56])", replace(_ANTHROPIC, min_cacheable=4096)),
    (r"claude-(opus-4.7|3(.5)?-haiku)", replace(_ANTHROPIC, min_cacheable=2048)),
    (r"claude-(opus|fable|mythos)-5", replace(_ANTHROPIC, min_cacheable=512)),
    (r"claude-(sonnet|haiku)-5.[5-9]", replace(_ANTHROPIC, min_cacheable=512)),
    (r"claude", _ANTHROPIC),
    (r"gpt-(5\.[6-9]|[6-9])", _OPENAI_MARKED),
    (r"gpt-(4\.1|5(\.\d)?)-(mini|nano)", _OPENAI),
    (r"gpt-(4\.1|5)", replace(_OPENAI, ttl=_DAY, lifetimes=(300, _DAY))),
    (r"gpt-(?!oss)|(^|/)o\d", _OPENAI),
    (r"gemini-2\.5", replace(_GEMINI, min_cacheable=2048)),
    (r"gemini-(3\.[1-9]|3-pro|[4-9])", replace(_GEMINI, min_cacheable=4096)),
    (r"gemini", _GEMINI),
)
GENERIC_RULES = CacheRules("generic")

# From gpt-5 on, OpenAI keeps 128,000 tokens of these windows for the reply.
_OPENAI_INPUT_LIMITS = {400_000: 272_000, 1_050_000: 922_000}
_GEMINI_PRO_WINDOW = 1_048_576  # genai-prices lists none


@cache
def rules_for(model: str) -> CacheRules:
    found = (rules for pattern, rules in _TABLE if re.search(pattern, model.lower()))
    return next(found, GENERIC_RULES)


def fast_multiplier(model_id: str) -> float:
    """Fast mode's prices over the usual ones, for a model of which genai-prices lists none."""
    return 6 if re.search(r"opus-4.[67]", model_id) else 2


def input_limit(model_id: str, window: int | None) -> int | None:
    """The longest prompt that a model with this context window accepts."""
    if window and re.search(r"gpt-[5-9]", model_id):
        return _OPENAI_INPUT_LIMITS.get(window, window)
    if not window and re.search(r"gemini-[\d.]+-pro", model_id):
        return _GEMINI_PRO_WINDOW
    return window


def duration(seconds: float) -> str:
    """A lifetime or a gap in its largest whole unit, such as "5 min"."""
    for size, unit in ((_DAY, "day"), (HOUR, "h"), (60, "min")):
        if seconds >= size and seconds % size == 0 and (unit != "day" or seconds == size):
            return f"{seconds / size:g} {unit}"
    return f"{seconds:g} s"
