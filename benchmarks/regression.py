"""The two regressions behind the ranker's weights. Features are columns with names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


@dataclass(frozen=True, kw_only=True)
class Example:
    """One question: a row of features for each candidate, and which candidates were right."""

    names: tuple[str, ...]
    features: np.ndarray
    offset: np.ndarray  # scores that the fitted weights are added to
    right: np.ndarray  # rows
    shares: np.ndarray  # each right row's part of the question's evidence
    weight: float = 1.0

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        chosen = np.array([weights.get(name, 0.0) for name in self.names], np.float32)
        return np.asarray(self.offset + self.features @ chosen)


def softmax_loss(example: Example, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """How badly the right rows lose to the others, and that loss's slope in each score."""
    wanted = scores[example.right].astype(float)
    scores[example.right] = -1e9  # one piece of evidence is no rival to another
    odds = np.exp(scores - scores.max())
    others = scores.max() + np.log(odds.sum())
    wrong = expit(others - wanted) * example.shares
    slopes = odds * np.float32(wrong.sum() / odds.sum())
    slopes[example.right] = -wrong
    return float(np.logaddexp(0, others - wanted) @ example.shares), slopes


def logistic_loss(example: Example, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The same where each row is right or wrong by itself."""
    slopes = expit(scores)
    slopes[example.right] -= 1
    total = np.logaddexp(0, scores).sum() - scores[example.right].sum()
    share = np.float32(example.shares[0])  # a step that needs many things counts no more than one
    return float(total * share), slopes * share


def fit(
    examples: Sequence[Example],
    ridge: float,
    logistic: bool = False,
    start: Mapping[str, float] | None = None,
) -> dict[str, float]:
    """The weights with the least loss, drawn towards zero by a ridge penalty."""
    names = sorted({name for example in examples for name in example.names})
    column = {name: at for at, name in enumerate(names)}
    columns = [np.array([column[name] for name in each.names], np.intp) for each in examples]
    loss_of = logistic_loss if logistic else softmax_loss

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = ridge * weights @ weights, 2 * ridge * weights
        single = weights.astype(np.float32)
        for example, used in zip(examples, columns, strict=True):
            value, slopes = loss_of(example, example.offset + example.features @ single[used])
            total += example.weight * value
            gradient[used] += example.weight * (slopes @ example.features)
        return total, gradient

    first = np.array([(start or {}).get(name, 0.0) for name in names], float)
    found = minimize(loss, first, jac=True, method="L-BFGS-B", tol=1e-5, options={"maxcor": 30})
    return dict(zip(names, found.x.round(2).tolist(), strict=True))
