"""The conversations that the benchmarks share, split into those tuned on and those held back."""

import argparse
from pathlib import Path

from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.load import load_path
from memdash.scenario.model import Scenario

DATA = Path(__file__).parent / "data"
LOCOMO_TUNED_ON = ("conv-26", "conv-41", "conv-43")


def bundled(collection: str) -> list[Scenario]:
    return [scenario for scenario in bundled_scenarios() if scenario.collection == collection]


def folder(name: str) -> list[Scenario]:
    paths = sorted((DATA / name).glob("*.json"))
    return [scenario for path in paths for scenario in load_path(path).scenarios]


def locomo(path: Path) -> tuple[list[Scenario], list[Scenario]]:
    """The conversations that were tuned on, and those that were not."""
    scenarios = load_path(path).scenarios
    tuned = [each for each in scenarios if each.name in LOCOMO_TUNED_ON]
    return tuned, [each for each in scenarios if each.name not in LOCOMO_TUNED_ON]


def locomo_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file, which is not bundled")
    return parser
