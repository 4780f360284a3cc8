"""The scenarios that ship with memdash."""

import json
from functools import cache

from memdash.paths import app_folder
from memdash.scenario.model import Scenario
from memdash.scenario.parse import parse_scenario


@cache
def bundled_scenarios() -> tuple[Scenario, ...]:
    """In order of collection, then of name."""
    files = (app_folder() / "scenarios").glob("*.json")
    scenarios = (parse_scenario(json.loads(file.read_bytes()), file.stem) for file in files)
    return tuple(sorted(scenarios, key=lambda scenario: (scenario.collection, scenario.name)))
