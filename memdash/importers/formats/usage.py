"""Recorded token counts, from each provider's way of counting to one in which none overlap."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memdash.conversation.values import field_name
from memdash.core import Usage

_TOO_MANY = 10**11  # such a count is damage, and no scenario file could hold it
_READ_KEYS = (
    *("cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens"),
    *("cache_read", "cache_read_input_tokens", "cache_read_tokens"),
)
_WRITTEN_KEYS = (
    *("cache_creation", "cache_creation_input_tokens"),
    *("cache_write_tokens", "cache_write_input_tokens"),
)


def usage_of(counts: Any) -> Usage | None:
    """The usage object of any model API or framework; None if it holds no counts."""
    if not isinstance(counts, dict):
        return counts if isinstance(counts, Usage) else None
    counts = _named(counts)
    if "prompt_token_count" in counts:
        return _gemini(counts)
    beside = ("cache_read_input_tokens", "cache_creation_input_tokens")
    # LiteLLM adds Anthropic's names to OpenAI's, and counts as OpenAI does.
    if counts.keys().isdisjoint(beside) or "prompt_tokens" in counts:
        return _openai(counts)
    usage = _anthropic(counts)
    return replace(usage, fast=True) if usage and counts.get("speed") == "fast" else usage


def extra_requests(counts: Any) -> Iterator[tuple[str, object, Usage]]:
    """The kind, model and usage of each of Anthropic's `iterations` that its totals leave out."""
    iterations = counts.get("iterations") if isinstance(counts, dict) else None
    for each in iterations if isinstance(iterations, list) else ():
        kind = each.get("type", "message")
        if kind not in ("message", "fallback_message") and (usage := _anthropic(each)):
            yield kind, each.get("model"), usage


def _named(counts: dict[str, Any]) -> dict[str, Any]:
    return {field_name(str(key)): value for key, value in counts.items()}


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


def _anthropic(counts: dict[str, Any]) -> Usage | None:
    """Anthropic and Bedrock: `input_tokens` leaves cached tokens out."""
    lifetimes = counts.get("cache_creation")
    long = count(lifetimes, "ephemeral_1h_input_tokens")
    short = count(lifetimes, "ephemeral_5m_input_tokens")
    read = count(counts, "cache_read_input_tokens")
    written = count(counts, *_WRITTEN_KEYS) or short + long
    prompt = count(counts, "input_tokens") + read + written
    return with_cache_inside(prompt, read, written, count(counts, "output_tokens"), long)


def _gemini(counts: dict[str, Any]) -> Usage | None:
    """The prompt includes cached tokens. Thoughts are billed as output, but counted apart."""
    prompt = count(counts, "prompt_token_count")
    prompt += count(counts, "tool_use_prompt_token_count")
    output = count(counts, "candidates_token_count")
    output += count(counts, "thoughts_token_count")
    read = count(counts, "cached_content_token_count")
    return with_cache_inside(prompt, read, 0, output)


def _openai(counts: dict[str, Any]) -> Usage | None:
    """OpenAI and most frameworks: input includes cached tokens, and output includes reasoning."""
    details = counts.copy()
    for key in (
        "prompt_tokens_details",
        "input_tokens_details",
        "input_token_details",
        "cache_creation",
    ):
        if isinstance(counts.get(key), dict):
            details |= _named(counts[key])
    long = count(details, "ephemeral_1h_input_tokens")
    written = count(details, *_WRITTEN_KEYS)
    return with_cache_inside(
        count(counts, "prompt_tokens", "input_tokens", "request_tokens"),
        count(details, *_READ_KEYS),
        written or long + count(details, "ephemeral_5m_input_tokens"),
        count(counts, "completion_tokens", "output_tokens", "response_tokens"),
        long,
    )
