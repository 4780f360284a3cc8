"""The `memdash` command. Alone, it opens the dashboard."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from memdash.cli import launch
from memdash.cli.flags import with_flags
from memdash.core import MemdashError
from memdash.version import memdash_version

# In the order of the story. Each is a module here with a `command` function.
COMMANDS = (
    "open",
    "convert",
    "generate",
    "run",
    "scale",
    "graph",
    "cost",
    "decide",
    "report",
    "runs",
    "export",
    "check",
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name in COMMANDS:
    app.command(_name)(with_flags(import_module(f"memdash.cli.{_name}").command))


@app.callback(invoke_without_command=True)
@with_flags
def dashboard(
    *,
    context: typer.Context,
    server: launch.Server,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Compare memory architectures for LLM agents. With no command, open the dashboard."""
    if show_version:
        print(f"memdash {memdash_version()}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        launch.serve(server)


def main() -> None:
    try:
        first = next(iter(sys.argv[1:]), "")
        if first not in COMMANDS and os.path.exists(first):
            raise MemdashError(f"Say what to do with that file, as in: memdash run {first}")
        app(prog_name="memdash")
    except MemdashError as error:
        from memdash.cli.output import note

        note(f"Error: {error}")
        sys.exit(2)
