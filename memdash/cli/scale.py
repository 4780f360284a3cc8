"""`memdash scale`: how each memory's prompt grows with the conversation."""

from dataclasses import asdict
from typing import Annotated

import typer

from memdash.cli import engine, options, output
from memdash.core import MemdashError
from memdash.memories.options import DEFAULT_BUDGET

Turns = Annotated[
    list[str] | None,
    typer.Option(
        "--turns",
        metavar="N,N",
        help="Turns of filler between a fact and its question. [default: 10,50,100,200,400,800]",
    ),
]


def command(
    turns: Turns = None,
    memory: options.Memories = None,
    budget: options.Budget = DEFAULT_BUDGET,
    protocol: options.Protocol = "fair",
    embeddings: options.Embeddings = False,
    tokenizer: options.Tokenizer = None,
    context_limit: options.ContextLimit = None,
    graph_cap: options.GraphCap = None,
    as_json: options.Json = False,
) -> None:
    """Measure tokens a question as a conversation grows."""
    from memdash.report import findings
    from memdash.report.scaling import data as scaling
    from memdash.report.scaling.text import curves, growth_finding
    from memdash.report.style import label

    spec = options.build_spec(
        memory,
        budget=budget,
        protocol=protocol,
        embeddings=embeddings,
        tokenizer=tokenizer,
        context_limit=context_limit,
        graph_cap=graph_cap,
    )
    sizes = _sizes(turns) if turns else scaling.ARTICLE_SIZES
    points = scaling.growth(engine.execute(scaling.growth_conversations(sizes, protocol), spec))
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


def _sizes(values: list[str]) -> list[int]:
    try:
        sizes = [int(item) for item in options.split_list(values)]
    except ValueError:
        sizes = []
    if not sizes:
        raise MemdashError(f'--turns is "{",".join(values)}". Give whole numbers, as in 10,50,100.')
    return sizes
