"""A Run as compressed JSON. docs/sharing.md describes the format.

Records are stored whole under their field names, so that a new default changes no stored run. A
field that an earlier format lacks, or that format 2 left out, takes its default.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError, Turn
from memdash.replay.request import FirstLines
from memdash.replay.spec import Spec
from memdash.scoring.run import Ingest, Outcome, Run
from memdash.store.records import from_plain, to_json, to_plain
from memdash.text import common_length

Record = dict[str, Any]
_Ingests = tuple[Ingest, ...]

FORMAT = 3

_ENTRY_KINDS: dict[str, type[Turn | Query]] = {"turn": Turn, "query": Query}


class NewerFormatError(MemdashError):
    """A later memdash wrote this run."""


def encode(run: Run) -> bytes:
    lines: dict[str, int] = {}
    outcomes = list(_outcome_records(run.outcomes, lines))
    document = {
        "format": FORMAT,
        "spec": to_plain(Spec, run.spec),
        "scenarios": list(map(_scenario_record, run.scenarios)),
        "lines": list(lines),
        "outcomes": outcomes,
        "ingests": to_plain(_Ingests, run.ingests),
    }
    return zlib.compress(to_json(Record, document).encode())


def decode(stored: bytes) -> Run:
    """The run in these bytes. Raises ValueError for anything that `encode` did not write."""
    try:
        document = json.loads(zlib.decompress(stored))
        if document.get("format", 1) > FORMAT:
            raise NewerFormatError("This run was saved by a newer memdash. Upgrade memdash.")
        return Run(
            from_plain(Spec, document["spec"]),
            tuple(map(_scenario, document["scenarios"])),
            tuple(_outcomes(document["outcomes"], document["lines"])),
            from_plain(_Ingests, document["ingests"]),
        )
    except (zlib.error, LookupError, TypeError, AttributeError) as error:
        raise ValueError(error) from error


def _scenario_record(scenario: Scenario) -> Record:
    # Not a scenario file: its parser repairs and infers, and may come to do so differently.
    record: Record = to_plain(Scenario, scenario)
    for entry, stored in zip(scenario.entries, record["entries"], strict=True):
        stored["kind"] = "query" if isinstance(entry, Query) else "turn"
    return record


def _scenario(record: Record) -> Scenario:
    entries = [from_plain(_ENTRY_KINDS[entry["kind"]], entry) for entry in record["entries"]]
    scenario: Scenario = from_plain(Scenario, record | {"entries": entries})
    return scenario


def _outcome_records(outcomes: Iterable[Outcome], lines: dict[str, int]) -> Iterator[Record]:
    """Full history repeats itself, so a context says only what it adds to the one before.
    Each new line is put in `lines`."""
    before: Sequence[str] = ()
    for outcome in outcomes:
        kept = common_length(before, outcome.context)
        added = [lines.setdefault(line, len(lines)) for line in outcome.context[kept:]]
        context = {"kept": kept, "added": added}
        yield to_plain(Outcome, outcome, exclude={"context"}) | {"context": context}
        before = outcome.context


def _outcomes(records: Iterable[Record], lines: Sequence[str]) -> Iterator[Outcome]:
    context: list[str] = []
    for record in records:
        change, outcome = record["context"], from_plain(Outcome, record | {"context": ()})
        if change["kept"] < len(context):
            context = context[: change["kept"]]
        context += (lines[index] for index in change["added"])
        # Hindsight tests are many, and under full history each adds to the one before.
        shares = outcome.hindsight and change["kept"]
        sent = FirstLines(context, len(context)) if shares else tuple(context)
        yield replace(outcome, context=sent)
