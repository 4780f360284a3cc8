"""Tests made from a log alone: what an agent's turn used shows what its memory had to hold."""

from memdash.questions.hindsight.making import (
    REPLY_VALUE,
    TOOL_ARGUMENT,
    gets_hindsight,
    hindsight_tests,
    with_hindsight,
)

__all__ = ["REPLY_VALUE", "TOOL_ARGUMENT", "gets_hindsight", "hindsight_tests", "with_hindsight"]
