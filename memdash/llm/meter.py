"""What a model has been paid for. It is apart from the roles, which are slow to import."""

from dataclasses import dataclass


@dataclass
class Meter:
    """The tokens of every reply, cached or not: they are what a memory costs to run."""

    input_tokens: int = 0
    output_tokens: int = 0
