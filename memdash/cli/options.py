"""The arguments that name conversations and the form of the output."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import output
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Receipt
from memdash.core import MemdashError
from memdash.replay.spec import split_list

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
    files: Sequence[Path] | None, encoding: str | None = None, *, whole: bool = False
) -> tuple[Scenario, ...]:
    """The conversations in the files, or the bundled ones. Each receipt goes to stderr.

    Their secrets are masked from here on. `whole` is as for `output.guard`.
    """
    return load_with_receipts(files, encoding, whole=whole)[0]


def load_with_receipts(
    files: Sequence[Path] | None, encoding: str | None, *, whole: bool = False
) -> tuple[tuple[Scenario, ...], tuple[Receipt, ...]]:
    from memdash.conversation.bundled import bundled_scenarios
    from memdash.conversation.names import with_distinct_names
    from memdash.importers.load import load_path

    if not files:
        return bundled_scenarios(), ()
    receipts = []
    scenarios: list[Scenario] = []
    for file in files:
        with output.progress(f"Reading {file}") as report:
            imported = load_path(file, report, encoding=encoding)
        output.note(f"{file}: {imported.receipt.summary}")
        for warning in imported.receipt.warnings:
            output.note(f"Warning: {warning}")
        scenarios += imported.scenarios
        receipts.append(imported.receipt)
    output.guard(scenarios, whole=whole)
    return with_distinct_names(scenarios), tuple(receipts)


def whole_numbers(values: Sequence[str] | None, flag: str, example: str) -> tuple[int, ...]:
    """The numbers in a flag that may be repeated, or separated by commas."""
    items = split_list(values)
    # "12,000" is one number to whoever typed it, and must not pass for 12 and 0.
    if values and not (
        items and all(re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", each) for each in items)
    ):
        raise MemdashError(f'{flag} is "{",".join(values)}". Give whole numbers, as in {example}.')
    return tuple(map(int, items))
