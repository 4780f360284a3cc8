"""What each recall signal is worth, in log odds, as fitted by benchmarks/fit_graph.py."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

Weights = Mapping[str, float]

# A question about what a speaker told of in earlier sittings is answered by whole passages of
# theirs; a question about a thing is answered by the few turns that state facts.
STYLES = ("thing", "speaker")
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def load_weights(with_embeddings: bool) -> dict[str, Weights]:
    """The weights for each of the STYLES."""
    signals = json.loads(WEIGHTS_FILE.read_text("utf-8"))[
        "embeddings" if with_embeddings else "words"
    ]
    return {
        style: {name: values[column] for name, values in signals.items()}
        for column, style in enumerate(STYLES)
    }
