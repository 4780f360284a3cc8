"""From a file's bytes to scenarios and a receipt."""

import json
from pathlib import Path

from memdash.core import MemdashError, Progress, no_progress
from memdash.scenario.formats import locomo
from memdash.scenario.names import with_distinct_names
from memdash.scenario.parse import parse_scenario
from memdash.scenario.receipt import Imported, Notes

__all__ = ["Imported", "load_bytes", "load_path", "parse_scenario", "with_distinct_names"]


def load_path(path: str | Path, progress: Progress = no_progress) -> Imported:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise MemdashError(f"{path}: {error.strerror}. Check the path.") from None
    return load_bytes(data, Path(path).name, progress)


def load_bytes(data: bytes, name: str, progress: Progress = no_progress) -> Imported:
    notes, stem = Notes(), Path(name).stem
    try:
        document = json.loads(data)
        records = document.get("scenarios", [document]) if isinstance(document, dict) else document
        if locomo.recognises(records[0]):
            kind, scenarios = locomo.NAME, [locomo.read(each, stem, notes) for each in records]
        else:
            records = [{"turns": records}] if "speaker" in records[0] else records
            kind, scenarios = "Scenario file", [parse_scenario(r, stem, notes) for r in records]
    except (MemdashError, ValueError) as error:
        raise MemdashError(f"{name}: {error}") from None
    return Imported(with_distinct_names(scenarios), notes.receipt(name, kind, scenarios))
