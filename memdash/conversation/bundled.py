"""The scenarios that ship with memdash."""

import json
from functools import cache
from pathlib import Path

from memdash.conversation.model import Scenario
from memdash.conversation.parse import parse_scenario
from memdash.paths import app_folder


@cache
def bundled_scenarios() -> tuple[Scenario, ...]:
    """The labelled scenarios that are run by default, in order of collection, then of name."""
    return _scenarios_in(app_folder() / "scenarios")


@cache
def bundled_agent_logs() -> tuple[Scenario, ...]:
    """Invented logs of agents that use tools. They are no part of the default run, whose budget
    is far too small for them."""
    return _scenarios_in(app_folder() / "scenarios" / "agents")


def _scenarios_in(folder: Path) -> tuple[Scenario, ...]:
    files = folder.glob("*.json")
    scenarios = (parse_scenario(json.loads(file.read_bytes()), file.stem) for file in files)
    return tuple(sorted(scenarios, key=lambda scenario: (scenario.collection, scenario.name)))
