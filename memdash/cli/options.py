"""The arguments that name conversations and the form of the output."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memdash.cli import output
from memdash.cli.flags import Flags
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Receipt
from memdash.conversation.selection import EVERYTHING, Reading, selection_of
from memdash.core import MemdashError
from memdash.replay.spec import split_list

File = Annotated[Path, Argument(metavar="FILE", help="A file or a folder, in any known format.")]
Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", help="Files or folders. With none, the bundled scenarios."),
]


def _reading(
    encoding: Annotated[
        str | None,
        Option(metavar="NAME", help="The text's encoding, such as cp1251. [default: detected]"),
    ] = None,
    since: Annotated[
        str | None,
        Option(metavar="DAY", help="Only sessions begun on or after this day, as in 2026-05-01."),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DAY", help="Only sessions begun on or before this day.")
    ] = None,
    successful_only: Annotated[
        bool, Option("--successful-only", help="Only runs that their log records as a success.")
    ] = False,
) -> Reading:
    return Reading(encoding, selection_of(since, until, successful_only))


ReadingFlags = Annotated[Reading, Flags.of(_reading)]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]


def load_scenarios(
    files: Sequence[Path] | None, reading: Reading, *, whole: bool = False
) -> tuple[Scenario, ...]:
    """The conversations in the files, or the bundled ones. Each receipt goes to stderr.

    Their secrets are masked from here on. `whole` is as for `output.guard`.
    """
    return load_with_receipts(files, reading, whole=whole)[0]


def load_with_receipts(
    files: Sequence[Path] | None, reading: Reading, *, whole: bool = False
) -> tuple[tuple[Scenario, ...], tuple[Receipt, ...]]:
    from memdash.conversation.bundled import bundled_scenarios
    from memdash.importers.load import load_path

    if not files:
        if reading.selection != EVERYTHING:
            raise MemdashError(
                "--since, --until and --successful-only choose among logs. Name some."
            )
        return bundled_scenarios(), ()
    name = " ".join(map(str, files)) if len(files) < 4 else f"{len(files):,} paths"
    with output.progress(f"Reading {name}") as report:
        imported = load_path(*files, progress=report, **vars(reading))
    output.note(f"{name}: {imported.receipt.summary}")
    for warning in imported.receipt.warnings:
        output.note(f"Warning: {warning}")
    output.guard(imported.scenarios, whole=whole)
    return imported.scenarios, (imported.receipt,)


def whole_numbers(values: Sequence[str] | None, flag: str, example: str) -> tuple[int, ...]:
    """The numbers in a flag that may be repeated, or separated by commas."""
    items = split_list(values)
    # "12,000" is one number to whoever typed it, and must not pass for 12 and 0.
    if values and not (
        items and all(re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", each) for each in items)
    ):
        raise MemdashError(f'{flag} is "{",".join(values)}". Give whole numbers, as in {example}.')
    return tuple(map(int, items))
