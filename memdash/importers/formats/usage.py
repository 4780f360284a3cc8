"""Recorded token counts, from each provider's way of counting to one in which none overlap."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memdash.conversation.values import snake_cased
from memdash.core import Usage

_TOO_MANY = 10**11  # such a count is damage, and no scenario file could hold it
_READ_KEYS = (
    *("cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens"),
    *("cache_read", "cache_read_input_tokens", "cache_read_tokens", "cached_content_token_count"),
)
_WRITTEN_KEYS = (
    *("cache_creation", "cache_creation_input_tokens"),
    *("cache_write_tokens", "cache_write_input_tokens"),
)
_DETAILS = ("prompt_tokens_details", "input_tokens_details", "input_token_details")
_PROMPT_KEYS = ("prompt_tokens", "input_tokens", "request_tokens", "prompt_token_count")
_OUTPUT_KEYS = ("completion_tokens", "output_tokens", "response_tokens", "candidates_token_count")


def usage_of(given: Any) -> Usage | None:
    """The usage object of any model API or framework; None if it holds no counts."""
    if not isinstance(given, dict):
        return given if isinstance(given, Usage) else None
    counts = snake_cased(given)
    cache = counts.copy()
    for key in (*_DETAILS, "cache_creation"):
        if isinstance(counts.get(key), dict):
            cache |= snake_cased(counts[key])
    long, short = (count(cache, f"ephemeral_{life}_input_tokens") for life in ("1h", "5m"))
    read, written = count(cache, *_READ_KEYS), count(cache, *_WRITTEN_KEYS) or long + short
    # Gemini counts its own tools' results and its thoughts apart.
    prompt = count(counts, *_PROMPT_KEYS) + count(counts, "tool_use_prompt_token_count")
    output = count(counts, *_OUTPUT_KEYS) + count(counts, "thoughts_token_count")
    # Anthropic and Bedrock count cached tokens apart. LiteLLM has their names, but OpenAI's rule.
    has_their_names = counts.keys() & {"cache_read_input_tokens", "cache_creation_input_tokens"}
    if has_their_names and "prompt_tokens" not in counts:
        prompt += read + written
    usage = with_cache_inside(prompt, read, written, output, long)
    return replace(usage, fast=True) if usage and counts.get("speed") == "fast" else usage


def extra_requests(counts: Any) -> Iterator[tuple[str, object, Usage]]:
    """The kind, model and usage of each of Anthropic's `iterations` that its totals leave out."""
    iterations = counts.get("iterations") if isinstance(counts, dict) else None
    for each in iterations if isinstance(iterations, list) else ():
        kind = each.get("type", "message")
        if kind not in ("message", "fallback_message") and (usage := usage_of(each)):
            yield kind, each.get("model"), usage


def with_cache_inside(
    prompt: int, read: int, written: int, output: int, written_1h: int = 0
) -> Usage | None:
    """From a prompt count that includes cached tokens, and a count of all the cache writes."""
    written_1h = min(written_1h, written)
    usage = Usage(
        # Some producers leave the cached tokens out after all, and then there are too few.
        plain=prompt - read - written if prompt >= read + written else prompt,
        read=read,
        written=written - written_1h,
        written_1h=written_1h,
        output=output,
    )
    return usage if usage != Usage() else None


def count(counts: Any, *keys: str) -> int:
    """The first count that is given under one of the keys. OTLP writes numbers as text."""
    for key in keys if isinstance(counts, dict) else ():
        value = counts.get(key)
        if isinstance(value, str) and value.isdecimal():
            value = int(value)
        if isinstance(value, int | float) and 0 < value < _TOO_MANY:
            return int(value)
    return 0
