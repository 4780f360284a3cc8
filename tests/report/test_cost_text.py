import numpy as np
import pytest

from memdash.cost.bills import Bill
from memdash.replay.spec import Spec
from memdash.report.cost.text import bill_finding, dollars


def bill(memory, usd, **figures):
    return Bill(
        memory, 1, 100, requests=1, so_far={"all": np.array([usd])}, caching="all", **figures
    )


@pytest.mark.parametrize(
    ("usd", "text"), [(0, "$0"), (0.00001234, "$0.0000123"), (7.575, "$7.58"), (1234.5, "$1,234")]
)
def test_dollars(usd, text):
    assert dollars(usd) == text


@pytest.mark.parametrize(
    ("bills", "sentence"),
    [
        (
            [bill("history", 4), bill("rag", 2), bill("graph", 1)],
            "Context graph is cheapest at $1.00 on these conversations, 75% less than Full",
        ),
        (
            [bill("history", 1), bill("window", 3), bill("graph-oracle", 0.5)],
            "Full history is cheapest at $1.00 on these conversations, 67% less than Sliding",
        ),
        (
            [bill("history", 4), bill("rag", 1), bill("graph", 1.01)],
            "Vector RAG and Context graph are cheapest at about $1.00",
        ),
        ([bill("history", 1, overflow_turn=9), bill("rag", 2)], "Vector RAG costs $2.00"),
        ([bill("history", 1, overflow_turn=9)], "No memory can be ranked"),
    ],
)
def test_the_finding_follows_the_figures(bills, sentence):
    assert bill_finding(bills, Spec()).startswith(sentence)
