"""What a log's recorded usage says about the tokens that its text does not show."""

from dataclasses import dataclass

import numpy as np

# Outside these, the prompt grew by something other than text, such as images.
_SCALES = (0.5, 4.0)
# A log whose requests differ by fewer tokens than this says little, so its scale stays near 1.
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


def fit_prompts(estimated: np.ndarray, recorded: np.ndarray, cut: np.ndarray) -> Fit:
    """The least-squares line from the transcript's tokens to the prompts that the log reports.

    Each stretch between the requests at which the history was `cut` has an intercept of its own,
    and the first is the prefix. All share the slope.
    """
    stretch = np.cumsum(cut)

    def means(tokens: np.ndarray) -> np.ndarray:
        return np.bincount(stretch, tokens) / np.bincount(stretch)

    x, y = (tokens - means(tokens)[stretch] for tokens in (estimated, recorded))
    scale = float(np.clip((x @ y + _PRIOR_TOKENS**2) / (x @ x + _PRIOR_TOKENS**2), *_SCALES))
    return Fit(max(round(means(recorded)[0] - scale * means(estimated)[0]), 0), scale)
