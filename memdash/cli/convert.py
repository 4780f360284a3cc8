"""`memdash convert`: any known format to a scenario file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memdash.cli import options, output
from memdash.cli.destination import check_destination, write_file

if TYPE_CHECKING:
    from memdash.conversation.model import Scenario
    from memdash.conversation.receipt import Receipt


def command(
    *,
    file: options.File,
    destination: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write a scenario file.")
    ] = None,
    pick: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|1,4-6", help="Keep only these conversations. Repeatable."),
    ] = None,
    join: Annotated[
        bool, typer.Option("--join", help="Join the conversations in time order, as one.")
    ] = False,
    suggest: Annotated[
        int, typer.Option(metavar="N", min=0, help="Add up to N suggested questions to each.")
    ] = 0,
    reading: options.ReadingFlags,
    as_json: options.Json = False,
) -> None:
    """Turn an export, a log or a transcript into a scenario file."""
    from memdash.conversation.edit import edited
    from memdash.conversation.join import joined, picked
    from memdash.conversation.write import json_pieces, to_document
    from memdash.importers.load import load_path
    from memdash.questions.suggest import suggested_questions

    check_destination(destination, [file])
    with output.progress(f"Reading {file}") as report:
        imported = load_path(file, progress=report, **vars(reading))
    scenarios = picked(imported.scenarios, pick) if pick else imported.scenarios
    if join:
        scenarios = (joined(scenarios, f"{file.stem} (joined)".strip()),)
    if suggest:
        scenarios = tuple(edited(each, suggested_questions(each, suggest)) for each in scenarios)
    output.guard(scenarios, whole=as_json or bool(destination))
    for warning in imported.receipt.warnings:
        output.note(f"Warning: {warning}")
    if destination:
        write_file(destination, json_pieces(scenarios))
    if as_json:
        documents = [to_document(scenario) for scenario in scenarios]
        receipt = imported.receipt.to_document()
        output.print_json({"scenarios": documents, "receipt": receipt}, whole=True)
        return
    _print_receipt(imported.receipt, scenarios)
    if not destination:
        output.note("Nothing was written. Add --output FILE.json for a scenario file.")


def _print_receipt(receipt: Receipt, scenarios: Sequence[Scenario]) -> None:
    from memdash.conversation.join import started

    rows = [
        (number, each.name, (at := started(each)) and at.date(), len(each.turns), len(each.queries))
        for number, each in enumerate(scenarios, 1)
    ]
    columns = ("#", "Conversation", "Started", "Turns and tool results", "Questions")
    output.print_table(columns, rows, receipt.summary)
    if receipt.left_out:
        output.print_table(("Left out", "Count"), receipt.left_out)
