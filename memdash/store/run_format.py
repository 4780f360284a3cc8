"""A Run as compressed JSON: format 1, which docs/sharing.md describes.

Records are stored under their field names, defaults included, so that a new default changes no
old run. A test pins those names: changing one needs a new format, and a way to read this one.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from memdash.bench.run import Ingest, Outcome, Run, Spec
from memdash.core import Turn
from memdash.scenario.model import FactLabel, Query, Scenario
from memdash.text import common_length

Record = dict[str, Any]

_ENTRY_KINDS: dict[str, type[Turn | Query]] = {"turn": Turn, "query": Query}


def encode(run: Run) -> bytes:
    lines: dict[str, int] = {}
    outcomes = list(_outcome_records(run.outcomes, lines))
    document = {
        "spec": _record(run.spec),
        "scenarios": [_scenario_record(scenario) for scenario in run.scenarios],
        "lines": list(lines),
        "outcomes": outcomes,
        "ingests": [_record(ingest) for ingest in run.ingests],
    }
    text = json.dumps(
        document, ensure_ascii=False, separators=(",", ":"), default=datetime.isoformat
    )
    return zlib.compress(text.encode("utf-8", "surrogatepass"))


def decode(stored: bytes) -> Run:
    """Raises ValueError for anything that `encode` did not write."""
    try:
        document = json.loads(zlib.decompress(stored))
        return Run(
            Spec(**_values(document["spec"])),
            tuple(map(_scenario, document["scenarios"])),
            tuple(_outcomes(document["outcomes"], document["lines"])),
            tuple(Ingest(**_values(record)) for record in document["ingests"]),
        )
    except (zlib.error, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error


def _record(item: Any) -> Record:
    return {field.name: getattr(item, field.name) for field in fields(item)}


def _values(record: Mapping[str, Any]) -> Record:
    values = {name: _frozen(value) for name, value in record.items()}
    if values.get("at"):
        values["at"] = datetime.fromisoformat(values["at"])
    return values


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _scenario_record(scenario: Scenario) -> Record:
    # Not a scenario file: its parser repairs and infers, and may come to do so differently.
    return _record(scenario) | {
        "entries": [
            {"kind": "query" if isinstance(entry, Query) else "turn", **_record(entry)}
            for entry in scenario.entries
        ],
        "labels": [_record(label) for label in scenario.labels],
    }


def _scenario(record: Record) -> Scenario:
    entries = [_ENTRY_KINDS[entry.pop("kind")](**_values(entry)) for entry in record.pop("entries")]
    labels = [FactLabel(**label) for label in record.pop("labels")]
    return Scenario(**_values(record), entries=tuple(entries), labels=tuple(labels))


def _outcome_records(outcomes: Iterable[Outcome], lines: dict[str, int]) -> Iterator[Record]:
    """Full history repeats itself, so a context says only what it adds to the one before."""
    before: tuple[str, ...] = ()
    for outcome in outcomes:
        kept = common_length(before, outcome.context)
        added = [lines.setdefault(line, len(lines)) for line in outcome.context[kept:]]
        yield _record(outcome) | {"context": {"kept": kept, "added": added}}
        before = outcome.context


def _outcomes(records: Iterable[Record], lines: Sequence[str]) -> Iterator[Outcome]:
    context: tuple[str, ...] = ()
    for record in records:
        change = record.pop("context")
        context = context[: change["kept"]] + tuple(lines[index] for index in change["added"])
        yield Outcome(**_values(record), context=context)
