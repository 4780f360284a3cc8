"""Results go to stdout; progress and warnings go to stderr. Users' text is never markup."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from memdash.core import Progress
from memdash.english.counts import counted
from memdash.english.pace import Pace
from memdash.masking import HasSecrets, count_secrets, masked, masking_note, watch

# Escape sequences must not reach the terminal, nor the marks that make it reorder a line.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FIGURE = re.compile(r"[-+$×]?\d.*|–|")
_PIPED_WIDTH = 200
_PIPED_SECONDS = 5


def print_json(document: object, *, whole: bool = False) -> None:
    """One JSON document, in ASCII so that it survives any terminal's encoding.

    Secrets are masked, unless it is data that a program needs `whole` and no terminal shows it.
    """
    if sys.stdout.isatty() or not whole:
        document = masked(document)
    # Indenting is several times slower, and only a person needs it.
    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None, allow_nan=False))


def print_text(text: str = "") -> None:
    print(_printable(text))


def print_file(content: str) -> None:
    """A file's content on stdout: in UTF-8 and unchanged, unless a terminal would show it."""
    if sys.stdout.isatty():
        print_text(content.rstrip("\n"))
    else:
        sys.stdout.buffer.write(content.encode("utf-8", "replace"))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """A table in which columns of figures are set to the right."""
    from rich import box
    from rich.table import Table

    cells = [["–" if cell is None else str(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, column in enumerate(columns):
        figures = index > 0 and all(_FIGURE.fullmatch(row[index]) for row in cells)
        heading = Text(_printable(column))
        table.add_column(heading, justify="right" if figures else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    if title:
        console.print(Text(_printable(title), style="bold"))
    console.print(table)
    console.print()


def print_rows(rows: Sequence[Mapping[str, object]], title: str | None = None) -> None:
    """A table from rows that name their columns. No rows print nothing."""
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows), title)


def guard(conversations: Sequence[HasSecrets], *, whole: bool = False) -> None:
    """Mask these conversations' secrets from here on, and say how many they are.

    With `whole`, the command is about to write data that keeps them, so it warns of that instead.
    """
    watch(conversations)
    if whole and (count := count_secrets(conversations)):
        held = f"{counted(count, 'secret')} (keys, tokens or passwords)"
        note(f"Warning: a scenario file or a run's JSON keeps {held} whole. Share it with care.")
    elif sentence := masking_note(conversations):
        note(sentence)


def note(text: str) -> None:
    """A warning or a remark, on stderr."""
    print(_printable(text), file=sys.stderr)


@contextmanager
def progress(doing: str) -> Iterator[Progress]:
    """A `Progress` on stderr, with the time left: a passing bar or, if piped, a few lines."""
    pace = Pace()
    if not sys.stderr.isatty():

        def report(done: float, step: str) -> None:
            if pace.is_due(_PIPED_SECONDS):
                note(", ".join(filter(None, (f"{doing}: {done:.0%}", pace.time_left(done)))))

        yield report
        return
    from rich import progress as bars

    left = bars.TextColumn("{task.fields[left]}")
    columns = (bars.BarColumn(), left, bars.TextColumn("{task.description}", markup=False))
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=1, left="")
        yield lambda done, step: bar.update(
            task, completed=done, description=_printable(step or doing), left=pace.time_left(done)
        )


def _printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL.sub("\ufffd", masked(text)).encode(encoding, "replace").decode(encoding)
