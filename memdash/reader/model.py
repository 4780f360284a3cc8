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


@cache
def load_weights() -> Weights:
    text = files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
    return Weights(**json.loads(text))


def weigh(signals: Signals, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in signals.items() if value])


def probability(score: float) -> float:
    return 1 / (1 + math.exp(-score))
