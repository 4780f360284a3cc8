"""`memdash cost`: its flags, and which of the two kinds of bill they ask for."""

from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from memdash.cli import options
from memdash.core import MemdashError
from memdash.memories.options import DEFAULT_BUDGET


def _flag(text: str, metavar: str = "N") -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


_USD = "USD_PER_M"
_CALCULATOR_ONLY = ("turns", "user", "assistant")
_EITHER = (
    *("files", "as_json", "system", "model", "price_date"),
    *("input_price", "output_price", "read_multiplier", "write_multiplier"),
)


def command(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Conversations. With none, the calculator."),
    ] = None,
    turns: Annotated[int | None, _flag("Calculator: exchanges. [default: 20]")] = None,
    system: Annotated[
        int | None, _flag("Tokens of system prompt. [default: the file's, or 2000 with no file]")
    ] = None,
    user: Annotated[int | None, _flag("Calculator: tokens a message. [default: 50]")] = None,
    assistant: Annotated[int | None, _flag("Calculator: tokens a reply. [default: 150]")] = None,
    memories: options.Memories = None,
    budget: options.Budget = DEFAULT_BUDGET,
    model: Annotated[
        str | None, _flag("Whose prices apply. [default: claude-sonnet-4-6]", "NAME")
    ] = None,
    price_date: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="[default: today]"),
    ] = None,
    input_price: Annotated[
        float | None, _flag("Without --model or --output-price, only input is billed.", _USD)
    ] = None,
    output_price: Annotated[float | None, _flag("The price of replies.", _USD)] = None,
    read_multiplier: Annotated[float | None, _flag("A cache read, times input.", "X")] = None,
    write_multiplier: Annotated[float | None, _flag("A cache write, times input.", "X")] = None,
    ttl: Annotated[float | None, _flag("The cache's lifetime after a use.", "SECONDS")] = None,
    min_cacheable: Annotated[int | None, _flag("The shortest prefix that is cached.")] = None,
    cache_step: Annotated[int | None, _flag("Prefixes are cached in steps of N tokens.")] = None,
    storage_price: Annotated[float | None, _flag("For an hour in the cache.", _USD)] = None,
    tier_above: Annotated[int | None, _flag("Longer prompts pay long-context prices.")] = None,
    tier_input_price: Annotated[float | None, _flag("Long-context input.", _USD)] = None,
    tier_output_price: Annotated[float | None, _flag("Long-context output.", _USD)] = None,
    gap: Annotated[
        float | None, _flag("Between requests, in place of the turns' times.", "SECONDS")
    ] = None,
    agents: Annotated[
        list[str] | None, _flag("The speakers whose turns a model writes.", "A,B")
    ] = None,
    upkeep: Annotated[
        bool, typer.Option("--upkeep", help="Bill extraction and summaries as done by a model.")
    ] = False,
    upkeep_input_price: Annotated[float | None, _flag("If another model does that.", _USD)] = None,
    upkeep_output_price: Annotated[float | None, _flag("Likewise, for output.", _USD)] = None,
    volume: Annotated[int | None, _flag("Conversations a month. [default: 10000]")] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Also run the questions, for a cost per right answer.")
    ] = False,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Play each conversation N times over.")
    ] = 1,
    kv_shape: Annotated[
        str | None, _flag("[default: 32,8,128,2]", "LAYERS,KV_HEADS,HEAD_SIZE,BYTES")
    ] = None,
    context_limit: options.ContextLimit = None,
    embeddings: options.Embeddings = False,
    tokenizer: options.Tokenizer = None,
    graph_cap: options.GraphCap = None,
    aliases: options.Aliases = None,
    many_valued: options.ManyValued = None,
    one_valued: options.OneValued = None,
    jobs: Annotated[
        int | None, _flag("Processes to use. [default: one, or more for a large file]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Price each memory on a conversation, or a chat of equal turns by formula."""
    from memdash.cli import cost_output
    from memdash.cost.kv_cache import ModelShape
    from memdash.cost.pricing import Pricing
    from memdash.scenario.exchanges import find_agents, repeated

    _check_flags(context, bool(files))
    given: dict[str, Any] = {**context.params, "agents": None}  # these wait for the speakers
    given["price_date"] = price_date and price_date.date()
    names = (field.name for field in fields(Pricing))  # each is named after its flag
    pricing = Pricing(**{name: given[name] for name in names if given[name] is not None})
    if not files:
        sizes = {"turns": turns, "system": system, "user": user, "assistant": assistant}
        cost_output.print_chat(sizes, pricing, as_json)
        return
    if score and repeat > 1:
        raise MemdashError("A repeated conversation has no score. Drop --score or --repeat.")
    shape = ModelShape.parse(kv_shape) if kv_shape else ModelShape()
    spec = options.build_spec(
        memories,
        budget=budget,
        embeddings=embeddings,
        tokenizer=tokenizer,
        context_limit=context_limit,
        graph_cap=graph_cap,
        aliases=aliases,
        many_valued=many_valued,
        one_valued=one_valued,
    )
    scenarios = [repeated(scenario, repeat) for scenario in options.load_scenarios(files)]
    pricing = replace(pricing, agents=find_agents(scenarios, agents or ()))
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
