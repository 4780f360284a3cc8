"""What each feature is worth, in log odds, as fitted by benchmarks/fit_ranker.py."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Weights = Mapping[str, float]


@cache
def load_weights(model: str) -> Weights:
    """One model's weights, by feature. "match*asks" is the signal "match" times a trait."""
    weights: Weights = json.loads(WEIGHTS_FILE.read_text("utf-8"))[model]
    return weights
