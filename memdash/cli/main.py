"""The `memdash` command. Alone, it opens the dashboard."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from memdash.cli.flags import with_flags
from memdash.core import MemdashError
from memdash.version import memdash_version

# In the order of the story. Each is a module here with a `command` function.
COMMANDS = (
    "convert",
    "generate",
    "run",
    "scale",
    "graph",
    "cost",
    "report",
    "runs",
    "export",
    "check",
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name in COMMANDS:
    app.command(_name)(with_flags(import_module(f"memdash.cli.{_name}").command))


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the URL.")] = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Compare memory architectures for LLM agents. With no command, open the dashboard."""
    if show_version:
        print(f"memdash {memdash_version()}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from memdash.cli.launch import launch

        launch(host, port, open_browser=not no_browser)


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
