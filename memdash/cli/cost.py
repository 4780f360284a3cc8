"""`memdash cost`: its flags, and which of the two kinds of bill they ask for."""

from pathlib import Path
from typing import Annotated, Any

import typer

from memdash.cli import engine, options, settings
from memdash.cli.prices import Prices
from memdash.core import MemdashError
from memdash.replay.spec import Spec


def _flag(text: str, metavar: str = "N") -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


_CALCULATOR_ONLY = ("turns", "user", "assistant")
_EITHER = (
    *("files", "as_json", "system", "model", "price_date"),
    *("input_price", "output_price", "read_multiplier", "write_multiplier"),
)


def command(
    *,
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Conversations. With none, the calculator."),
    ] = None,
    reading: options.ReadingFlags,
    turns: Annotated[int | None, _flag("Calculator: exchanges. [default: 20]")] = None,
    user: Annotated[int | None, _flag("Calculator: tokens a message. [default: 50]")] = None,
    assistant: Annotated[int | None, _flag("Calculator: tokens a reply. [default: 150]")] = None,
    spec: Annotated[Spec, settings.all_but("protocol")],
    prices: Prices,
    score: Annotated[
        bool, typer.Option("--score", help="Also run the questions, for a cost per right answer.")
    ] = False,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Play each conversation N times over.")
    ] = 1,
    kv_shape: Annotated[
        str | None, _flag("[default: 32,8,128,2]", "LAYERS,KV_HEADS,HEAD_SIZE,BYTES")
    ] = None,
    jobs: engine.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Price each memory on a conversation, or a chat of equal turns by formula."""
    from memdash.cli import cost_output
    from memdash.conversation.exchanges import repeated
    from memdash.cost.kv_cache import ModelShape

    _check_flags(context, bool(files))
    if not files:
        pricing = prices.pricing((), spec)
        sizes = {"turns": turns, "system": pricing.system, "user": user, "assistant": assistant}
        cost_output.print_chat(sizes, pricing, as_json)
        return
    if score and repeat > 1:
        raise MemdashError("A repeated conversation has no score. Drop --score or --repeat.")
    shape = ModelShape.parse(kv_shape) if kv_shape else ModelShape()
    scenarios = [repeated(scenario, repeat) for scenario in options.load_scenarios(files, reading)]
    pricing = prices.pricing(scenarios, spec)
    cost_output.print_replay(scenarios, spec, pricing, shape, score, jobs, as_json)


def _check_flags(context: typer.Context, has_files: bool) -> None:
    """A flag that the chosen kind of bill would ignore is an error."""
    for flag in context.command.params:
        if flag.name in _EITHER or context.params[str(flag.name)] in (flag.default, (), []):
            continue
        if has_files and flag.name in _CALCULATOR_ONLY:
            raise MemdashError(f"{flag.opts[0]} is for the calculator. Drop it, or drop the file.")
        if not has_files and flag.name not in _CALCULATOR_ONLY:
            raise MemdashError(f"{flag.opts[0]} needs a conversation. Run: memdash cost FILE")
