"""Spans in OpenTelemetry's GenAI conventions, and in the indexed form that came before them."""

from memdash.importers.formats.interface import Json, first_of, objects
from memdash.importers.formats.requests import Request
from memdash.importers.formats.spans import AGENT, decoded, indexed, span_format
from memdash.importers.formats.usage import count, with_cache_inside

_MESSAGE_KEYS = (
    *("gen_ai.input.messages", "gen_ai.output.messages"),
    *("gen_ai.prompt.0.", "gen_ai.completion.0."),
)
_NO_CONTENT = (
    "the spans hold usage only: message content was not captured. Set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, and record them again."
)


def _has_messages(span: Json) -> bool:
    return any(str(key).startswith(_MESSAGE_KEYS) for key in span)


def _request(span: Json) -> Request:
    system = span.get("gen_ai.system_instructions")
    counts = {key.removeprefix("gen_ai.usage."): value for key, value in span.items()}
    return Request(
        sent=_messages(span, "input", "prompt"),
        replies=_messages(span, "output", "completion"),
        system=decoded(system) if str(system).startswith("[{") else system,
        tools=span.get("gen_ai.tool.definitions") or indexed(span, "llm.request.functions"),
        model=first_of(span, "gen_ai.response.model", "gen_ai.request.model"),
        usage=with_cache_inside(
            count(counts, "input_tokens", "prompt_tokens"),
            count(counts, "cache_read.input_tokens", "cache_read_input_tokens"),
            count(
                counts,
                "cache_creation.input_tokens",
                "cache_creation_input_tokens",
                "cache_write.input_tokens",
            ),
            count(counts, "output_tokens", "completion_tokens"),
        ),
        at=span["start"],
        agent=span.get(AGENT),
    )


def _messages(span: Json, side: str, old_name: str) -> list[Json]:
    if (messages := decoded(span.get(f"gen_ai.{side}.messages"))) is not None:
        return objects(messages)
    return [
        {"role": "assistant", **message, "tool_calls": indexed(message, "tool_calls")}
        for message in indexed(span, f"gen_ai.{old_name}")
    ]


FORMAT = span_format("OpenTelemetry spans", _has_messages, _request, _NO_CONTENT)
