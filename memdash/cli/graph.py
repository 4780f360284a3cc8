"""`memdash graph`: the facts that the graph finds in a conversation's text."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memdash.cli import options, output, settings
from memdash.core import MemdashError
from memdash.replay.spec import Spec

if TYPE_CHECKING:
    from memdash.studies.graph_history import GraphHistory

At = Annotated[
    int | None,
    typer.Option("--at", metavar="TURN", min=0, help="The graph as it was just after this turn."),
]
Only = Annotated[
    str | None,
    typer.Option("--scenario", metavar="NAME", help="Only this one of the file's conversations."),
]

_FIELDS = ("subject", "predicate", "object", "negated", "turn", "superseded_at", "sentence")
_MOST_NAMED = 10


def command(
    *,
    file: options.File,
    reading: options.ReadingFlags,
    at: At = None,
    only: Only = None,
    spec: settings.GraphSettings,
    as_json: options.Json = False,
) -> None:
    """List the facts in a conversation, with those that were superseded.

    Each conversation in the file gets a graph of its own.
    """
    histories = load_graphs(file, reading, only, spec, at)
    if as_json:
        facts = [
            {"scenario": history.scenario.name, **{name: getattr(fact, name) for name in _FIELDS}}
            for history in histories
            for fact in history.facts
        ]
        output.print_json({"facts": facts})
    else:
        _print_tables(histories)


def load_graphs(
    file: Path, reading: options.ReadingFlags, only: str | None, spec: Spec, at: int | None
) -> list["GraphHistory"]:
    from memdash.studies.graph_history import graph_history

    scenarios = options.load_scenarios([file], reading)
    chosen = [scenario for scenario in scenarios if only in (None, scenario.name)]
    if not chosen:
        names = ", ".join(scenario.name for scenario in scenarios[:_MOST_NAMED])
        more = ", …" if len(scenarios) > _MOST_NAMED else "."
        raise MemdashError(f'{file} has no conversation called "{only}". It has: {names}{more}')
    histories = []
    for scenario in chosen:
        with output.progress(f"Building the graph of {scenario.name}") as report:
            history = graph_history(scenario, spec, until=at, progress=report)
        if history.dropped:
            output.note(f"{scenario.name}: the cap dropped {len(history.dropped):,} of its turns.")
        histories.append(history)
    for name in (name for alias in spec.aliases for name in alias):
        if not any(history.mentions(name) for history in histories):
            output.note(f'--alias: nobody says "{name}" in {file}. Check its spelling.')
    return histories


def _print_tables(histories: Sequence["GraphHistory"]) -> None:
    from memdash.report.graph.tables import ENGLISH_ONLY, fact_rows, growth_finding

    columns = ("Turn", "Subject", "Relation", "Object", "Superseded by turn")
    for history in histories:
        title = f"{history.scenario.name}: {growth_finding(history)}"
        if rows := fact_rows(history.facts, history.scenario):
            output.print_table(columns, ([row[name] for name in columns] for row in rows), title)
        else:
            output.print_text(f"{title} Small talk and questions give none. {ENGLISH_ONLY}")
