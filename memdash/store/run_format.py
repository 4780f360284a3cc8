"""A Run as compressed JSON: formats 1 and 2, which docs/sharing.md describes.

Records are stored under their field names. The fields of format 1 are always there, so that a new
default changes no old run. Later fields are stored only where they differ from their defaults,
which must therefore never change, and a run that uses none of them is written as format 1.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Call, Compaction, MemdashError, Turn, Usage
from memdash.replay.spec import Spec
from memdash.replay.transcript import FirstLines
from memdash.scoring.run import Ingest, Outcome, Run
from memdash.text import common_length

Record = dict[str, Any]

FORMAT = 2

_ENTRY_KINDS: dict[str, type[Turn | Query]] = {"turn": Turn, "query": Query}
_FORMAT_1_FIELDS = {
    kind: frozenset(names.split())
    for kind, names in {
        Spec: """memories budget protocol embeddings tokenizer context_limit graph_cap aliases
            many_valued model model_roles""",
        Scenario: "name entries labels description system aliases collection",
        Turn: "number speaker text at session role thought action outcome feedback",
        Query: """number speaker text query_type required_fact_ids stale_fact_ids ground_truth
            also_accept unanswerable suggested at session""",
        FactLabel: "fact_id turn subject predicate object",
        Outcome: """scenario memory turn question query_type context tokens latency_ms
            evidence_found answer correct cause ground_truth unanswerable lucky evidence_lines
            stale_lines has_stale suggested generated f1 error""",
        Ingest: """scenario memory turns ingest_ms failed_turns current_facts wrongly_retired
            write_input_tokens write_output_tokens read_input_tokens read_output_tokens error""",
    }.items()
}


class NewerFormatError(MemdashError):
    """A later memdash wrote this run."""


def encode(run: Run) -> bytes:
    """The run as bytes, in the oldest format that holds all of it."""
    writer = _Writer()
    outcomes = list(writer.outcomes(run.outcomes))
    document: Record = {
        "spec": writer.record(run.spec),
        "scenarios": [writer.scenario(scenario) for scenario in run.scenarios],
        "lines": list(writer.lines),
        "outcomes": outcomes,
        "ingests": [writer.record(ingest) for ingest in run.ingests],
    }
    if writer.used_later_fields:
        document["format"] = FORMAT
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), default=_plain)
    return zlib.compress(text.encode("utf-8", "surrogatepass"))


def decode(stored: bytes) -> Run:
    """The run in these bytes. Raises ValueError for anything that `encode` did not write."""
    try:
        document = json.loads(zlib.decompress(stored))
        if document.get("format", 1) > FORMAT:
            raise NewerFormatError("This run was saved by a newer memdash. Upgrade memdash.")
        return Run(
            Spec(**_values(document["spec"])),
            tuple(map(_scenario, document["scenarios"])),
            tuple(_outcomes(document["outcomes"], document["lines"])),
            tuple(Ingest(**_values(record)) for record in document["ingests"]),
        )
    except (zlib.error, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error


class _Writer:
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.used_later_fields = False

    def record(self, item: Any) -> Record:
        record, first = {}, _FORMAT_1_FIELDS[type(item)]
        for field in fields(item):
            value = getattr(item, field.name)
            if field.name in first or value != field.default:
                record[field.name] = value
        self.used_later_fields |= len(record) > len(first)
        return record

    def scenario(self, scenario: Scenario) -> Record:
        # Not a scenario file: its parser repairs and infers, and may come to do so differently.
        record = self.record(scenario) | {
            "entries": [
                {"kind": "query" if isinstance(entry, Query) else "turn", **self.record(entry)}
                for entry in scenario.entries
            ],
            "labels": [self.record(label) for label in scenario.labels],
        }
        if scenario.hindsight:
            record["hindsight"] = [self.record(test) for test in scenario.hindsight]
        return record

    def outcomes(self, outcomes: Iterable[Outcome]) -> Iterator[Record]:
        """Full history repeats itself, so a context says only what it adds to the one before."""
        before: Sequence[str] = ()
        for outcome in outcomes:
            kept = common_length(before, outcome.context)
            added = [
                self.lines.setdefault(line, len(self.lines)) for line in outcome.context[kept:]
            ]
            yield self.record(outcome) | {"context": {"kept": kept, "added": added}}
            before = outcome.context


def _plain(value: datetime | Call | Usage | Compaction) -> str | Record:
    return value.isoformat() if isinstance(value, datetime) else asdict(value)


def _values(record: Mapping[str, Any]) -> Record:
    values = {name: _frozen(value) for name, value in record.items()}
    if values.get("at"):
        values["at"] = datetime.fromisoformat(values["at"])
    if "calls" in values:
        values["calls"] = tuple(Call(**call) for call in values["calls"])
    if values.get("usage"):
        values["usage"] = Usage(**values["usage"])
    if values.get("compaction"):
        values["compaction"] = Compaction(**_values(values["compaction"]))
    return values


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _scenario(record: Record) -> Scenario:
    entries = [_ENTRY_KINDS[entry.pop("kind")](**_values(entry)) for entry in record.pop("entries")]
    labels = [FactLabel(**label) for label in record.pop("labels")]
    tests = [Query(**_values(test)) for test in record.pop("hindsight", ())]
    if sides := record.get("side_requests"):
        record["side_requests"] = [(model, Usage(**usage)) for model, usage in sides]
    return Scenario(
        **_values(record), entries=tuple(entries), labels=tuple(labels), hindsight=tuple(tests)
    )


def _outcomes(records: Iterable[Record], lines: Sequence[str]) -> Iterator[Outcome]:
    context: list[str] = []
    for record in records:
        change = record.pop("context")
        values = _values(record)
        if change["kept"] < len(context):
            context = context[: change["kept"]]
        context += (lines[index] for index in change["added"])
        # Hindsight tests are many, and under full history each adds to the one before.
        shares = "distance" in values and change["kept"]
        yield Outcome(**values, context=FirstLines(context) if shares else tuple(context))
