"""What a memo was made from, and the command that makes it again.

The command is built from the settings. The arguments as typed may hold a key or a home folder.
"""

import hashlib
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from memdash.bench.spec import CORRECTIONS, SINGLES, Spec
from memdash.cost.pricing import DEFAULT_MODEL, Pricing
from memdash.report.memo.case import Case
from memdash.report.memo.decision import Decision
from memdash.scenario.model import Scenario
from memdash.scenario.records import encodable

_FLAGS_WITH_NAMES = (*(correction.name for _, correction in CORRECTIONS), "agents")

Flag = tuple[str, object]


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str | None  # None: a pipe, which cannot be read twice


@dataclass(frozen=True)
class Rerun:
    files: tuple[InputFile, ...]  # none: the bundled scenarios
    command: str
    withheld: tuple[str, ...]  # flags that the command lacks, as they name things in the text


def input_files(paths: Sequence[Path]) -> tuple[InputFile, ...]:
    """Each under its own name, with only as many folders as tell two of them apart."""
    whole = [path.absolute().parts[1:] for path in paths]
    depth = 1
    while len({parts[-depth:] for parts in whole}) < len(set(whole)):
        depth += 1
    return tuple(
        InputFile(encodable("/".join(parts[-depth:])), _sha256(path))
        for parts, path in zip(whole, paths, strict=True)
    )


def content_hash(scenarios: Sequence[Scenario]) -> str:
    """Of the conversations as read, whatever file they came in."""
    return hashlib.sha256("".join(each.digest for each in scenarios).encode()).hexdigest()


def portable(spec: Spec) -> Spec:
    """Without this machine's folders."""
    return replace(spec, tokenizer=_local_name(spec.tokenizer), model=_local_name(spec.model))


def rerun_of(case: Case, decision: Decision, files: Sequence[InputFile], text: bool) -> Rerun:
    flags = [*_spec_flags(portable(case.run.spec)), *_pricing_flags(case.pricing)]
    constraints = decision.constraints
    least = f"{decision.measure or 'evidence'}={_number(constraints.min_accuracy)}%"
    flags += [("min-accuracy", least), ("max-cost", constraints.max_cost), ("no-text", not text)]
    flags = [(name, value) for name, value in flags if value is not None and value is not False]
    withheld: tuple[str, ...] = ()
    if not text:
        withheld = tuple(_spelt(name) for name in _FLAGS_WITH_NAMES if name in dict(flags))
        flags = [flag for flag in flags if flag[0] not in _FLAGS_WITH_NAMES]
        files = [replace(file, name=f"input-{number}") for number, file in enumerate(files, 1)]
    words = ["memdash", "report"]
    words += [f"./{file.name}" if file.name.startswith("-") else file.name for file in files]
    for name, value in (*flags, ("output", "memo.html")):
        words += [_spelt(name)] if value is True else [_spelt(name), _number(value)]
    return Rerun(tuple(files), shlex.join(words), withheld)


def _spec_flags(spec: Spec) -> Iterator[Flag]:
    yield "memory", ",".join(spec.memories)
    for name in SINGLES:
        if (value := getattr(spec, name)) != getattr(Spec, name) or name == "budget":
            yield (f"no_{name}", True) if value is False else (name, value)
    for name, correction in CORRECTIONS:
        yield from ((correction.name, correction.write(*item)) for item in getattr(spec, name))
    if spec.model_roles:
        yield from (("llm", ",".join(spec.model_roles)), ("llm_model", spec.model))


def _pricing_flags(pricing: Pricing) -> Iterator[Flag]:
    if day := pricing.tariff.day:  # the default model and its prices will change
        pricing = replace(pricing, model=pricing.model or DEFAULT_MODEL, price_date=day)
    for field in fields(pricing):
        if field.name not in ("agents", "context_limit"):
            yield field.name, getattr(pricing, field.name)
    yield from (("agents", name) for name in pricing.agents)


def _spelt(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _number(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _local_name(name_or_path: str | None) -> str | None:
    """A model's name as it is, or the last part of a path."""
    if not name_or_path:
        return None
    path = Path(name_or_path)
    is_path = path.is_absolute() or name_or_path.startswith(("~", ".")) or os.path.exists(path)
    return path.name if is_path else name_or_path


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
