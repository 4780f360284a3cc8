"""`memdash scale`: how each memory's prompt grows with the conversation."""

from dataclasses import asdict
from typing import Annotated

import typer

from memdash.cli import engine, options, output, settings
from memdash.replay.spec import Spec

Turns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="N,N",
        help="Turns of filler between a fact and its question. [default: 10,50,100,200,400,800]",
    ),
]


def command(
    *,
    turns: Turns = None,
    spec: Annotated[Spec, settings.all_but("hindsight", *settings.CORRECTED)],
    as_json: options.Json = False,
) -> None:
    """Measure tokens a question as a conversation grows."""
    from memdash.report import findings
    from memdash.report.scaling import curves, growth_finding
    from memdash.report.style import label
    from memdash.studies import scaling

    sizes = options.whole_numbers(turns, "--turns", "10,50,100") or scaling.ARTICLE_SIZES
    grown = scaling.growth_conversations(sizes, spec.protocol)
    points = scaling.growth(engine.execute(grown, spec, engine.ModelFlags(), engine.WorkerFlags()))
    if as_json:
        output.print_json({"spec": asdict(spec), "rows": [asdict(point) for point in points]})
        return
    measured = curves(points)
    output.print_text("\n".join(growth_finding(measured, spec)) + "\n")
    output.print_table(
        ["Memory", *(f"{point.filler_turns:,}" for point in measured[0].points), "Growth"],
        (
            [label(c.memory, spec), *(f"{p.tokens:,}" for p in c.points), f"×{c.factor:,.1f}"]
            for c in measured
        ),
        "Tokens a question, by turns of filler",
    )
    output.print_text(findings.counting(spec))
