"""The arguments that name conversations and the form of the output."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import output
from memdash.scenario.model import Scenario

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A file or a folder, in any known format.")
]
Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Files or folders. With none, the bundled scenarios."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text's encoding, such as cp1251. [default: detected]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def load_scenarios(
    files: Sequence[Path] | None, encoding: str | None = None
) -> tuple[Scenario, ...]:
    """The conversations in the files, or the bundled ones. Each receipt goes to stderr."""
    from memdash.scenario.bundled import bundled_scenarios
    from memdash.scenario.load import load_path, with_distinct_names

    if not files:
        return bundled_scenarios()
    scenarios: list[Scenario] = []
    for file in files:
        with output.progress(f"Reading {file}") as report:
            imported = load_path(file, report, encoding=encoding)
        output.note(f"{file}: {imported.receipt.summary}")
        for warning in imported.receipt.warnings:
            output.note(f"Warning: {warning}")
        scenarios += imported.scenarios
    return with_distinct_names(scenarios)
