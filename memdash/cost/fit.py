"""What a log's recorded usage says about the tokens that its text does not show."""

from dataclasses import dataclass

import numpy as np

# Outside these, the prompt grew by something other than text, such as images.
_SCALES = (0.5, 4.0)
# The scale of 1 weighs as much as this many estimated tokens, which steadies a short log.
_PRIOR_TOKENS = 100
_RESTART = 0.8  # a prompt that falls below this share of the last one was cut by the agent


@dataclass(frozen=True)
class Fit:
    """A recorded prompt is about `prefix + scale × estimate`."""

    prefix: int  # the system prompt, the tools and whatever else leads every request
    scale: float


def restarts(recorded: np.ndarray) -> np.ndarray:
    """Which of these prompt sizes fell so far that the agent must have compacted or cleared."""
    return np.concatenate([[False], recorded[1:] < _RESTART * recorded[:-1]])[: len(recorded)]


def fit_prompts(estimated: np.ndarray, recorded: np.ndarray, restarted: np.ndarray) -> Fit:
    """The line through the first request that follows the growth of the others most closely.

    `estimated` are the tokens of the transcript at each request, and `recorded` the prompt that
    the log reports. Growth is measured afresh from each request that is marked as `restarted`.
    """
    start = np.maximum.accumulate(np.where(restarted, np.arange(len(recorded)), 0))
    grown, really_grown = estimated - estimated[start], recorded - recorded[start]
    scale = (really_grown.sum() + _PRIOR_TOKENS) / (grown.sum() + _PRIOR_TOKENS)
    scale = float(np.clip(scale, *_SCALES))
    return Fit(max(round(recorded[0] - scale * estimated[0]), 0), scale)
