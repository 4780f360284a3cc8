"""What a memo was made from, and the command that makes it again.

The command is built from the settings. The arguments as typed may hold a key or a home folder.
"""

import hashlib
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Receipt
from memdash.conversation.selection import Reading
from memdash.conversation.values import encodable
from memdash.cost.pricing import DEFAULT_MODEL, Pricing
from memdash.decision.rule import Decision
from memdash.replay.spec import CORRECTIONS, SINGLES, Spec, portable

DOWNLOADED_INPUT = "memo-input.json"  # as the dashboard saves it: a name that gives nothing away
_FLAGS_WITH_NAMES = (*(correction.name for _, correction in CORRECTIONS), "agents")

Flag = tuple[str, object]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What the memo's author handed in and asked for."""

    files: tuple[str, ...] = ()  # none: the bundled scenarios
    receipts: tuple[Receipt, ...] = ()
    reading: Reading = field(default_factory=Reading)
    memories: tuple[str, ...] = ()  # none, here and for the budgets: memdash chose them
    budgets: tuple[int, ...] = ()
    everything: bool = False


@dataclass(frozen=True)
class Rerun:
    command: str
    withheld: tuple[str, ...]  # flags that the command lacks, as they name things in the text
    is_numbered: bool  # whether numbers stand in for the files' names


def input_files(paths: Sequence[Path]) -> tuple[str, ...]:
    """Each under its own name, with only as many folders as tell two of them apart."""
    whole = [Path(os.path.abspath(path)).parts[1:] for path in paths]
    depth = 1
    while len({parts[-depth:] for parts in whole}) < len(set(whole)):
        depth += 1
    return tuple(encodable("/".join(parts[-depth:])) for parts in whole)


def content_hash(scenarios: Sequence[Scenario]) -> str:
    """Of the conversations as read, whatever file they came in."""
    return hashlib.sha256("".join(each.digest for each in scenarios).encode()).hexdigest()


def rerun_of(decision: Decision, pricing: Pricing, origin: Origin, text: bool) -> Rerun:
    """The command for this memo. Without `text` it has `--no-text`, and names nothing."""
    constraints, files = decision.constraints, origin.files
    flags: list[Flag] = [
        ("encoding", origin.reading.encoding),
        *vars(origin.reading.selection).items(),
        ("memory", ",".join(origin.memories) or None),
        ("budget", ",".join(map(str, origin.budgets)) or None),
        *_spec_flags(portable(decision.sweep.spec)),
        *_pricing_flags(pricing, decision),
        ("min_accuracy", f"{constraints.measure}={_number(constraints.min_accuracy)}%"),
        ("max_cost", constraints.max_cost),
        ("all", origin.everything),
        ("no_text", not text),
    ]
    flags = [(name, value) for name, value in flags if value is not None and value is not False]
    withheld: tuple[str, ...] = ()
    if not text:
        withheld = tuple(_spelt(name) for name in _FLAGS_WITH_NAMES if name in dict(flags))
        flags = [flag for flag in flags if flag[0] not in _FLAGS_WITH_NAMES]
    if is_numbered := not text and any(file != DOWNLOADED_INPUT for file in files):
        files = tuple(f"input-{at + 1}" for at in range(len(files)))
    words = ["memdash", "report"]
    words += [f"./{file}" if file.startswith("-") else file for file in files]
    for name, value in (*flags, ("output", "memo.html")):
        words += [_spelt(name)] if value is True else [_spelt(name), _number(value)]
    return Rerun(shlex.join(words), withheld, is_numbered)


def _spec_flags(spec: Spec) -> Iterator[Flag]:
    for name in SINGLES:
        if name != "budget" and (value := getattr(spec, name)) != getattr(Spec, name):
            yield (f"no_{name}", True) if value is False else (name, value)
    for name, correction in CORRECTIONS:
        yield from ((correction.name, correction.write(*item)) for item in getattr(spec, name))
    if spec.model_roles:
        yield from (("llm", ",".join(spec.model_roles)), ("llm_model", spec.model))


def _pricing_flags(pricing: Pricing, decision: Decision) -> Iterator[Flag]:
    scenarios = decision.sweep.scenarios
    # The default model and the listed prices will change. A log's own model will not.
    if day := pricing.for_conversations(scenarios).tariff.day:
        named = any(turn.model for scenario in scenarios for turn in scenario.turns)
        model = pricing.model or (None if named else DEFAULT_MODEL)
        pricing = replace(pricing, model=model, price_date=day)
    for setting in fields(pricing):
        if setting.name not in ("agents", "context_limit", "price_list"):
            yield setting.name, getattr(pricing, setting.name)
    yield from (("agents", name) for name in pricing.agents)


def _spelt(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _number(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
