"""The live objects that a Spec stands for, and memories built from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from memdash.bench.reader import RuleReader
from memdash.bench.run import Spec
from memdash.core import (
    Embedder,
    Extractor,
    Fact,
    Memory,
    Reflector,
    Summariser,
    TokenCounter,
    Turn,
)
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.scenario.model import Answer, Scenario
from memdash.text import estimate_tokens


class Reader(Protocol):
    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        """An answer from the lines alone, or None to abstain."""


@dataclass(frozen=True)
class Parts:
    count_tokens: TokenCounter = estimate_tokens
    embedder: Embedder | None = None
    reader: Reader = field(default_factory=RuleReader)
    extractor: Extractor | None = None
    summariser: Summariser | None = None
    reflector: Reflector | None = None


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
    return MemoryOptions(
        budget=spec.budget,
        count_tokens=parts.count_tokens,
        system=scenario.system,
        aliases=scenario.aliases + spec.aliases,
        embedder=parts.embedder,
        extractor=LabelledExtractor(scenario) if labelled else parts.extractor,
        summariser=parts.summariser,
        reflector=parts.reflector,
        graph_cap=spec.graph_cap,
        many_valued=spec.many_valued,
    )


def build_memory(name: str, scenario: Scenario, spec: Spec, parts: Parts) -> Memory:
    """A new, empty memory for one conversation."""
    kind = memory_kind(name)
    return kind.factory(memory_options(scenario, spec, parts, labelled=kind.ceiling))
