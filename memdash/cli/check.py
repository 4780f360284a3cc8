"""`memdash check`: whether a memory can be compared fairly."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import options, output, settings
from memdash.memories.registry import load_plugins, memory_kind
from memdash.replay.spec import Spec


def command(
    *,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A memory, or module:factory.")],
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Check on its first conversation, not a bundled one."),
    ] = None,
    reading: options.ReadingFlags,
    spec: Annotated[Spec, settings.only("budget", "embeddings")],
    as_json: options.Json = False,
) -> None:
    """Test a memory for determinism, side effects and valid sources. Exits 1 if it fails."""
    from memdash.studies.conformance import check_memory

    with redirect_stdout(sys.stderr):  # a plug-in may print
        memories = load_plugins([name])
        embeddings = spec.embeddings or memory_kind(name).needs_embeddings
        spec = replace(spec, memories=memories, embeddings=embeddings)
        scenarios = options.load_scenarios([file] if file else None, reading)
        scenario = next(each for each in scenarios if file or each.collection == "chat")
        checks = check_memory(scenario, spec)

    passed = not any(check.problem for check in checks)
    if as_json:
        results = [{"name": c.name, "passed": not c.problem, "problem": c.problem} for c in checks]
        output.print_json({"memory": name, "passed": passed, "checks": results})
    else:
        rows = [(c.name, "FAILED" if c.problem else "passed", c.problem or "") for c in checks]
        output.print_table(("Check", "Result", "Problem"), rows, f"{name}, on {scenario.name}")
    if not passed:
        raise typer.Exit(1)
