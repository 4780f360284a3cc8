"""Writes commands.md from the commands themselves. Run it after changing a flag."""

from collections import defaultdict
from pathlib import Path

import typer

from memdash.cli.main import application

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """\
# Commands

<!-- Written by `python docs/commands.py`. Change the flag in the code, and run that. -->

With `--json` a command prints one JSON document on stdout and nothing else; progress and warnings
go to stderr. Bad input exits 2, with a message that names the place and the fix. `MEMDASH_HOME`
moves all stored data. Flags that several commands take are described once,
[at the end](#shared-flags).
"""


def reference():
    root = typer.main.get_command(application())
    commands = {"memdash": root} | {f"memdash {name}": c for name, c in root.commands.items()}
    users = defaultdict(list)
    for name, command in commands.items():
        for row in _rows(command):
            users[row].append(name)
    shared = defaultdict(list)
    for row, names in users.items():
        if len(names) > 1 and row[0].startswith("--"):
            shared[tuple(names)].append(row)

    sections = [_INTRODUCTION]
    for name, command in commands.items():
        rows = _rows(command)
        elsewhere = [row for row in rows if row in shared.get(tuple(users[row]), ())]
        sections += [f"## `{name}`\n", f"{command.help.strip()}\n"]
        sections += _table([row for row in rows if row not in elsewhere])
        if elsewhere:
            flags = ", ".join(f"`{spelt.split()[0].rstrip(',')}`" for spelt, _ in elsewhere)
            sections.append(f"Also: {flags}.\n")
    sections.append("## Shared flags\n")
    for names, rows in shared.items():
        sections += [f"For {', '.join(f'`{name}`' for name in names)}:\n", *_table(rows)]
    return "\n".join(sections)


def _rows(command):
    """Each argument as `--help` spells and explains it."""
    context = typer.Context(command)
    records = (parameter.get_help_record(context) for parameter in command.params)
    return [(spelt, " ".join(text.split())) for spelt, text in records]


def _table(rows):
    lines = [f"| `{spelt}` | {text} |" for spelt, text in (map(_cell, row) for row in rows)]
    return ["\n".join(["| Argument | Meaning |", "|---|---|", *lines, ""])] if rows else []


def _cell(text):
    return text.replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
