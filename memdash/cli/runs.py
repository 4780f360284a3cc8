"""`memdash runs`: list, show, compare and delete saved runs."""

from dataclasses import asdict
from typing import Annotated

import typer

from memdash.cli import options, output
from memdash.cli.run import print_run
from memdash.core import MemdashError


def command(
    numbers: Annotated[
        list[int] | None,
        typer.Argument(metavar="RUN", help="With one number, show it. With two, compare."),
    ] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete these runs.")] = False,
    as_json: options.Json = False,
) -> None:
    """List saved runs, show one, or compare two question by question."""
    if delete:
        _delete(numbers or [], as_json)
    elif not numbers:
        _list(as_json)
    elif len(numbers) == 1:
        _show(numbers[0], as_json)
    elif len(numbers) == 2:
        _compare(numbers[0], numbers[1], as_json)
    else:
        raise MemdashError("Only two runs can be compared at once, as in: memdash runs 1 2")


def _list(as_json: bool) -> None:
    from memdash.store.runs import list_runs, runs_path

    saved = list_runs()
    if as_json:
        runs = [asdict(each) | {"saved_at": each.saved_at.isoformat()} for each in saved]
        output.print_json({"runs": runs})
    elif saved:
        output.print_rows([each.row for each in saved], f"Saved in {runs_path()}")
    else:
        output.print_text("No run is saved yet. Save one with: memdash run --save")


def _show(number: int, as_json: bool) -> None:
    from memdash.report.caveats import caveats
    from memdash.report.document import run_document
    from memdash.store.runs import load_run

    run = load_run(number)
    output.guard(run.scenarios, whole=as_json)
    if as_json:
        output.print_json(run_document(run), whole=True)
    else:
        print_run(run)
    for note in caveats(run):
        output.note(note)


def _compare(before: int, after: int, as_json: bool) -> None:
    from memdash.report import changes
    from memdash.store.runs import list_runs, load_run

    old, new = load_run(before), load_run(after)
    output.guard((*old.scenarios, *new.scenarios))
    terms = {each.id: each.terms for each in list_runs()}
    found = changes.changes_between(old, new, (terms.get(before), terms.get(after)))
    if as_json:
        output.print_json(changes.changes_document(found))
        return
    output.print_text("\n".join(changes.finding(found)) + "\n")
    output.print_rows(changes.memory_rows(found), f"From run {before} to run {after}")
    changed = (pair for pair in found.pairs if pair.change != changes.SAME)
    output.print_rows(changes.pair_rows(changed, found), "The questions that changed")


def _delete(numbers: list[int], as_json: bool) -> None:
    from memdash.store.runs import delete_runs

    if not numbers:
        raise MemdashError("Say which run to delete, as in: memdash runs 3 --delete")
    numbers = sorted(set(numbers))
    delete_runs(numbers)
    if as_json:
        output.print_json({"deleted": numbers})
    else:
        output.print_text(f"Deleted: {', '.join(f'run {number}' for number in numbers)}.")
