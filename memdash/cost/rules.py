"""The cache rules that genai-prices lacks. Edit the table and its date when a provider does."""

import re
from dataclasses import dataclass

RULES_DATE = "December 2026"

# For a price typed in without a model.
READ_MULTIPLIER = 0.1
WRITE_MULTIPLIER = 1.25


@dataclass(frozen=True)
class CacheRules:
    name: str
    ttl: float = 300  # seconds since the prefix was last used
    min_cacheable: int = 1024
    cache_step: int = 1  # a prefix is cached in whole steps of this many tokens
    storage_price: float = 0  # USD a million tokens an hour


# The first pattern that is found in a model's id wins, whoever hosts the model.
_TABLE = (
    (r"claude", CacheRules("Anthropic")),
    (r"gpt-(5\.[6-9]|[6-9])", CacheRules("OpenAI 5.6 on", ttl=1800)),
    (r"gpt-(?!oss)|(^|/)o\d", CacheRules("OpenAI before 5.6", cache_step=128)),
    (r"gemini", CacheRules("Gemini implicit")),
)
GENERIC_RULES = CacheRules("generic")


def rules_for(model_id: str) -> CacheRules:
    return next((rules for pattern, rules in _TABLE if re.search(pattern, model_id)), GENERIC_RULES)
