"""The fitted scorer: a small neural network, as benchmarks/fit_updates.py writes it."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from memdash.retrieval.updates.features import Features

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Scorer:
    """One hidden layer of rectified units, and the log odds of an update as their weighted sum."""

    def __init__(self, fitted: Mapping[str, Any]) -> None:
        self.threshold: float = fitted["threshold"]  # the chance from which a fact is closed
        self._columns = {name: at for at, name in enumerate(fitted["features"])}
        unknown = [0] * len(fitted["output"])  # the weights of a feature that it was not fitted on
        self._hidden = np.array([*fitted["features"].values(), unknown], np.float32)
        self._biases, self._output = np.array(fitted["biases"]), np.array(fitted["output"])
        self._intercept: float = fitted["intercept"]

    def chances(self, rows: Sequence[Features]) -> list[float]:
        matrix = np.zeros((len(rows), len(self._hidden)), np.float32)
        for cells, row in zip(matrix, rows, strict=True):
            cells[[self._columns.get(name, -1) for name in row]] = list(row.values())
        odds = np.maximum(matrix @ self._hidden + self._biases, 0) @ self._output + self._intercept
        return list((0.5 + 0.5 * np.tanh(odds / 2)).tolist())


@cache
def load_scorer(model: str) -> Scorer:
    """One of two: "words" knows the two sentences alone, and "facts" also their parsed facts."""
    return Scorer(json.loads(WEIGHTS_FILE.read_text("utf-8"))[model])
