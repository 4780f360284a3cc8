"""The arguments that commands share, and what they turn into."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from memdash.bench.run import Spec
from memdash.cli import output
from memdash.core import MemdashError
from memdash.memories.registry import DEFAULT_MEMORIES, load_plugins
from memdash.scenario.model import Scenario

File = Annotated[Path, typer.Argument(metavar="FILE", help="A conversation, in any known format.")]
Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Conversations. With none, the bundled scenarios."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Memories = Annotated[
    list[str] | None,
    typer.Option(
        "--memory",
        metavar="A,B",
        help=f"The memories to compare. [default: {','.join(DEFAULT_MEMORIES)}]",
    ),
]
Budget = Annotated[int, typer.Option("--budget", help="The most tokens that a memory may send.")]
Protocol = Annotated[str, typer.Option("--protocol", metavar="fair|article", help="The rules.")]
Embeddings = Annotated[
    bool, typer.Option("--embeddings", help="Match by meaning too, in every memory that can.")
]
Tokenizer = Annotated[
    str | None,
    typer.Option(
        "--tokenizer", metavar="NAME|PATH", help="Count with a tokenizer.json, not the estimate."
    ),
]
ContextLimit = Annotated[
    int | None,
    typer.Option("--context-limit", help='A prompt of more tokens fails as "prompt too long".'),
]
GraphCap = Annotated[
    int | None, typer.Option("--graph-cap", help="The most turns that the graph keeps.")
]
Aliases = Annotated[
    list[str] | None,
    typer.Option("--alias", metavar="SAID=NAME", help="Another name for an entity. Repeatable."),
]
ManyValued = Annotated[
    list[str] | None,
    typer.Option("--many-valued", metavar="A,B", help="Relations that keep all their values."),
]
OneValued = Annotated[
    list[str] | None,
    typer.Option("--one-valued", metavar="A,B", help="Relations whose new value replaces the old."),
]


def load_scenarios(files: Sequence[Path] | None) -> tuple[Scenario, ...]:
    """The conversations in the files, or the bundled ones. Each receipt goes to stderr."""
    from memdash.scenario.bundled import bundled_scenarios
    from memdash.scenario.load import load_path, with_distinct_names

    if not files:
        return bundled_scenarios()
    scenarios: list[Scenario] = []
    for file in files:
        with output.progress(f"Reading {file}") as report:
            imported = load_path(file, report)
        output.note(f"{file}: {imported.receipt.summary}")
        for warning in imported.receipt.warnings:
            output.note(f"Warning: {warning}")
        scenarios += imported.scenarios
    return with_distinct_names(scenarios)


def build_spec(
    memories: Sequence[str] | None = None,
    *,
    aliases: Sequence[str] | None = None,
    many_valued: Sequence[str] | None = None,
    one_valued: Sequence[str] | None = None,
    **settings: Any,
) -> Spec:
    """A Spec from the flags above. `settings` are the Spec's other fields, as they are."""
    with redirect_stdout(sys.stderr):  # a plug-in may print as it is imported
        names = load_plugins(split_list(memories)) if memories else DEFAULT_MEMORIES
    many, one = ([name.upper() for name in split_list(flag)] for flag in (many_valued, one_valued))
    if both := [name for name in many if name in one]:
        raise MemdashError(f"{both[0]} is in --many-valued and in --one-valued. Keep one.")
    return Spec(
        memories=names,
        aliases=tuple(_alias(text) for text in aliases or ()),
        many_valued=tuple((name, name in many) for name in (*many, *one)),
        **settings,
    )


def split_list(values: Sequence[str] | None) -> tuple[str, ...]:
    """The distinct items of a flag that may be repeated, or separated by commas."""
    items = (item.strip() for value in values or () for item in value.split(","))
    return tuple(dict.fromkeys(item for item in items if item))


def _alias(text: str) -> tuple[str, str]:
    said, _, name = (part.strip() for part in text.partition("="))
    if not (said and name):
        raise MemdashError(f'--alias is "{text}". Write it as "the auth module=AuthModule".')
    return said, name
