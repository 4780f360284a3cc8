"""A Run as compressed JSON. docs/sharing.md describes the format.

Records are stored whole under their field names, so that a new default changes no stored run. A
field that an earlier format lacks, or that format 2 left out, takes its default.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Call, Compaction, MemdashError, Turn, Usage
from memdash.replay.request import FirstLines
from memdash.replay.spec import Spec
from memdash.scoring.run import Ingest, Outcome, Run
from memdash.text import common_length

Record = dict[str, Any]

FORMAT = 3

_ENTRY_KINDS: dict[str, type[Turn | Query]] = {"turn": Turn, "query": Query}


class NewerFormatError(MemdashError):
    """A later memdash wrote this run."""


def encode(run: Run) -> bytes:
    writer = _Writer()
    outcomes = list(writer.outcomes(run.outcomes))
    document: Record = {
        "format": FORMAT,
        "spec": _record(run.spec),
        "scenarios": [_scenario_record(scenario) for scenario in run.scenarios],
        "lines": list(writer.lines),
        "outcomes": outcomes,
        "ingests": [_record(ingest) for ingest in run.ingests],
    }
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

    def outcomes(self, outcomes: Iterable[Outcome]) -> Iterator[Record]:
        """Full history repeats itself, so a context says only what it adds to the one before."""
        before: Sequence[str] = ()
        for outcome in outcomes:
            kept = common_length(before, outcome.context)
            added = [
                self.lines.setdefault(line, len(self.lines)) for line in outcome.context[kept:]
            ]
            yield _record(outcome) | {"context": {"kept": kept, "added": added}}
            before = outcome.context


def _record(item: Any) -> Record:
    return {field.name: getattr(item, field.name) for field in fields(item)}


def _scenario_record(scenario: Scenario) -> Record:
    # Not a scenario file: its parser repairs and infers, and may come to do so differently.
    return _record(scenario) | {
        "entries": [
            {"kind": "query" if isinstance(entry, Query) else "turn", **_record(entry)}
            for entry in scenario.entries
        ],
        "labels": list(map(_record, scenario.labels)),
        "hindsight": list(map(_record, scenario.hindsight)),
    }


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
        shares = values.get("distance") is not None and change["kept"]
        yield Outcome(
            **values, context=FirstLines(context, len(context)) if shares else tuple(context)
        )
