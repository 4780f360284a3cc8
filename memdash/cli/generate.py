"""`memdash generate`: a seeded conversation with known answers."""

from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import options, output
from memdash.cli.destination import write_file
from memdash.core import MemdashError


def command(
    seed: Annotated[int, typer.Option(help="The same seed gives the same conversation.")] = 1,
    turns: Annotated[int, typer.Option(help="Its length, questions included.")] = 300,
    noise: Annotated[
        str,
        typer.Option(
            metavar="generic|topical|0..1", help="The chatter, or the share of it that is topical."
        ),
    ] = "generic",
    facts: Annotated[float, typer.Option(help="The share of turns that state a fact.")] = 0.4,
    hops: Annotated[int, typer.Option(help="The most facts that a question joins: 1 to 3.")] = 3,
    updates: Annotated[
        float, typer.Option(help="The share of facts that change an earlier one.")
    ] = 0.2,
    questions: Annotated[
        int | None, typer.Option(help="By default one turn in eight, and at most 200.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--output", help="Write the scenario here, not to stdout.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Generate a scenario file with facts, noise and labelled questions."""
    from memdash.conversation.write import to_document, to_json
    from memdash.questions.generator import Settings, generate

    settings = Settings(seed, turns, facts, hops, updates, _topical_share(noise), questions)
    scenario = generate(settings)
    if file:
        write_file(file, to_json([scenario]))
    if as_json or not file:
        output.print_json(to_document(scenario))


def _topical_share(noise: str) -> float:
    from memdash.questions.generator import NOISE_LEVELS

    try:
        return NOISE_LEVELS[noise.lower()] if noise.isalpha() else float(noise)
    except (KeyError, ValueError):
        raise MemdashError(
            f'--noise is "{noise}". Use generic, topical or a share from 0 to 1.'
        ) from None
