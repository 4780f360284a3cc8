"""The live objects that a Spec stands for, and memories built from them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Protocol

from memdash.conversation.model import Answer, Scenario
from memdash.core import (
    Embedder,
    Extractor,
    Fact,
    MemdashError,
    Memory,
    Progress,
    Reflector,
    Summariser,
    TokenCounter,
    Turn,
    no_progress,
)
from memdash.llm.meter import Meter
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.memories.setting import LoggedRun
from memdash.replay.spec import CORRECTIONS, SETTINGS, Spec
from memdash.text import estimate_tokens

# A live agent needs neither a model nor the reader, which would double the time of its import.
if TYPE_CHECKING:
    from memdash.llm.model import Model


class Reader(Protocol):
    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        """An answer from the lines alone, or None to abstain."""


@dataclass(frozen=True)
class Parts:
    count_tokens: TokenCounter = estimate_tokens
    embedder: Embedder | None = None
    reader: Reader | None = None  # None: score the evidence alone
    extractor: Extractor | None = None
    summariser: Summariser | None = None
    reflector: Reflector | None = None
    model: Model | None = None  # not yet given its roles
    logged: LoggedRun | None = None  # of the one conversation that these parts serve

    def with_roles(self, roles: Sequence[str], writing: Meter, reading: Meter) -> Parts:
        """Parts for one memory in one conversation, with the model in each of `roles`."""
        if not (model := self.model):
            return self
        from memdash.llm.roles import ModelExtractor, ModelReader, ModelReflector, ModelSummariser

        return replace(
            self,
            model=None,
            reader=ModelReader(model, reading) if "reader" in roles else self.reader,
            extractor=ModelExtractor(model, writing) if "extractor" in roles else None,
            summariser=ModelSummariser(model, writing) if "summariser" in roles else None,
            reflector=ModelReflector(model, writing) if "reflector" in roles else None,
        )


def build_parts(spec: Spec, progress: Progress = no_progress, *, reads: bool = True) -> Parts:
    """If the spec names a model, these parts replay its cached replies and contact nothing."""
    for kind in map(memory_kind, spec.memories):
        if kind.needs_embeddings and not spec.embeddings:
            raise MemdashError(
                f"{kind.name} needs embeddings. Switch them on (--embeddings), or leave it out."
            )
    if spec.model_roles and spec.protocol == "article":
        raise MemdashError("The article's protocol uses no model. Choose the fair protocol.")
    embedder = None
    count_tokens: TokenCounter = estimate_tokens
    if spec.embeddings:
        from memdash.retrieval.embeddings import load_embedder

        embedder = load_embedder(progress)
    if spec.tokenizer:
        from memdash.tokenizer import load_counter

        count_tokens = load_counter(spec.tokenizer)
    if not reads:
        return Parts(count_tokens, embedder)
    from memdash.llm.model import cached_model
    from memdash.reader import RuleReader

    model = cached_model(spec.model or "") if spec.model_roles else None
    return Parts(count_tokens, embedder, RuleReader(embedder), model=model)


class LabelledExtractor:
    """Hands over a scenario's triples: for the ceiling and the article protocol only."""

    def __init__(self, scenario: Scenario) -> None:
        self._by_turn: dict[int, list[Fact]] = defaultdict(list)
        for label in scenario.labels:
            if triple := label.triple:
                self._by_turn[label.turn].append(triple)

    def extract(self, turn: Turn) -> Sequence[Fact]:
        return self._by_turn.get(turn.number, ())


def memory_options(scenario: Scenario, spec: Spec, parts: Parts, labelled: bool) -> MemoryOptions:
    shared = {f.name: getattr(spec, f.name) for f in fields(MemoryOptions) if f.name in SETTINGS}
    shared |= {name: getattr(scenario, name) + getattr(spec, name) for name, _ in CORRECTIONS}
    return MemoryOptions(
        **shared,
        struck=scenario.struck,
        count_tokens=parts.count_tokens,
        system=scenario.system,
        embedder=parts.embedder,
        extractor=LabelledExtractor(scenario) if labelled else parts.extractor,
        summariser=parts.summariser,
        reflector=parts.reflector,
        logged=parts.logged,
    )


def build_memory(name: str, scenario: Scenario, spec: Spec, parts: Parts) -> Memory:
    """A new, empty memory for one conversation."""
    kind, parts = memory_kind(name), parts.with_roles(spec.model_roles, Meter(), Meter())
    return kind.factory(memory_options(scenario, spec, parts, labelled=kind.ceiling))
