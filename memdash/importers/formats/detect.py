"""Which format a file's records are in, told by the first few."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from memdash.conversation.values import field_name
from memdash.core import MemdashError
from memdash.importers.formats import (
    adk,
    atif,
    autogen,
    chatgpt,
    claude_ai,
    claude_code,
    cline,
    codex,
    dialects,
    discord,
    gemini,
    gemini_cli,
    langchain,
    langfuse,
    langgraph,
    locomo,
    longmemeval,
    mini_swe_agent,
    openai,
    opencode,
    pydantic_ai,
    refused,
    scenario_file,
    sharegpt,
    slack,
    spans,
    tau_bench,
    telegram,
)
from memdash.importers.formats.interface import Format, as_list
from memdash.importers.syntax.record import Record

# The more particular first: most formats have a "role" or a "text" somewhere.
FORMATS = (
    chatgpt.FORMAT,
    claude_ai.FORMAT,
    telegram.FORMAT,
    discord.FORMAT,
    claude_code.FORMAT,
    codex.FORMAT,
    locomo.FORMAT,
    longmemeval.FORMAT,
    tau_bench.FORMAT,
    tau_bench.TAU2,
    atif.FORMAT,
    opencode.FORMAT,
    gemini_cli.FORMAT,
    adk.FORMAT,
    pydantic_ai.FORMAT,
    cline.FORMAT,
    mini_swe_agent.FORMAT,
    spans.OPENINFERENCE,
    spans.OTEL,
    langfuse.FORMAT,
    slack.FORMAT,
    langgraph.FORMAT,
    scenario_file.FORMAT,
    autogen.FORMAT,
    langchain.FORMAT,
    sharegpt.FORMAT,
    gemini.FORMAT,
    dialects.BEDROCK,
    dialects.VERCEL,
    dialects.ANTHROPIC,
    dialects.RESPONSES,
    openai.FORMAT,
)

_SAMPLE = 25
_WRAPPERS = ("scenarios", "conversations", "messages", "data", "items", "history", "spans")


class UnknownFormatError(MemdashError):
    def __init__(self) -> None:
        super().__init__(
            'no conversation was found in it. memdash reads scenario files ("turns", each with a '
            '"speaker" and a "text"), "Speaker: text" transcripts, exports from ChatGPT, '
            "Claude.ai, Slack, WhatsApp, Telegram and Discord, meeting captions and agent logs: "
            "see docs/formats.md and docs/agent-logs.md."
        )


def detect(records: Iterable[Record]) -> tuple[Format, Iterator[Record]]:
    """Tells the format from the first records. Returns it, and the records prepared for it."""
    rest = map(_with_list_wrapped, records)
    head = list(islice(rest, _SAMPLE))
    objects = [record.value for record in head if isinstance(record.value, dict)]
    for each in objects:
        refused.check_record(each)
    for candidate in FORMATS:
        if any(map(candidate.claims, objects)):
            return candidate, _prepared(chain(head, rest), candidate)
    if len(head) == len(objects) == 1:
        for key, items in objects[0].items():
            if field_name(key) in _WRAPPERS and isinstance(items, list):
                return detect(
                    Record(item, f"item {number}", number / len(items))
                    for number, item in enumerate(items, 1)
                )
    if any(map(scenario_file.recognises_loosely, objects)):
        return scenario_file.LOOSE, chain(head, rest)
    for record in head:
        if isinstance(record.value, MemdashError):
            raise MemdashError(f"{record.place}: {record.value}")
    raise UnknownFormatError


def _prepared(records: Iterator[Record], found: Format) -> Iterator[Record]:
    for record in records:
        if found.prepare and isinstance(record.value, dict):
            yield from (record._replace(value=v) for v in as_list(found.prepare(record.value)))
        else:
            yield record


def _with_list_wrapped(record: Record) -> Record:
    """In a list of lists, each inner list is a conversation."""
    if not isinstance(items := record.value, list):
        return record
    if snapshot := langgraph.snapshot_of(items):
        return record._replace(value=snapshot)
    is_turns = any(isinstance(item, dict) and "speaker" in item for item in items)
    return record._replace(value={"turns" if is_turns else "messages": items})
