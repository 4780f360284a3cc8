"""Signals are weighed and summed. `python -m benchmarks.fit_reader` writes the weights."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

Signals = dict[str, float]


@dataclass(frozen=True)
class Weights:
    conflict: Mapping[str, float]  # does a later value replace an earlier one?
    support: Mapping[str, float]  # does a chain answer the question? Below zero, abstain.
    membership: Mapping[str, float]  # does another value belong in the same answer?


@cache
def load_weights(embeddings: bool) -> Weights:
    tables = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    suffix = "_with_embeddings" if embeddings else ""
    return Weights(tables["conflict"], tables[f"support{suffix}"], tables[f"membership{suffix}"])


def weigh(signals: Signals, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in signals.items() if value])


def probability(score: float) -> float:
    return 1 / (1 + math.exp(-score))
