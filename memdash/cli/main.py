"""The `memdash` command. Alone, it opens the dashboard."""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from memdash.cli import launch
from memdash.cli.flags import with_flags
from memdash.core import MemdashError
from memdash.masking import masked, masking
from memdash.paths import make_stored_data_private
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
# Libraries and memories make many objects and free few, so Python's 700 wastes a tenth of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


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


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard)
    for name in commands:
        app.command(name)(with_flags(import_module(f"memdash.cli.{name}").command))
    return app


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Our matrices are small, and idle OpenBLAS threads would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    make_stored_data_private()
    try:
        first = next(iter(sys.argv[1:]), "")
        if first not in COMMANDS and os.path.exists(first):
            raise MemdashError(f"Say what to do with that file, as in: memdash run {first}")
        # Importing the commands would hold up the dashboard, which needs none of them.
        only_serves = first in ("", "--port", "--host", "--no-browser") and not (
            {*COMMANDS, "--help"} & set(sys.argv[1:])
        )
        with masking():
            try:
                application(() if only_serves else COMMANDS)(prog_name="memdash")
            except MemdashError as error:
                raise MemdashError(masked(str(error))) from None  # while the secrets are known
    except MemdashError as error:
        problem = str(error)
    except MemoryError:
        problem = "The memory ran out. Give fewer conversations at a time, or fewer --jobs."
    else:
        return
    # Outside the handler, where the traceback no longer holds the memory.
    from memdash.cli.output import note

    note(f"Error: {problem}")
    sys.exit(2)
