"""What to generate."""

from dataclasses import dataclass

from memdash.conversation.limits import MAX_TURNS
from memdash.core import MemdashError

NOISE_LEVELS = {"generic": 0.0, "topical": 1.0}
FEWEST_TURNS = 10
MOST_HOPS = 3


@dataclass(frozen=True)
class Settings:
    seed: int = 1
    turns: int = 300  # questions included
    fact_share: float = 0.4  # of the turns that are not questions
    hops: int = MOST_HOPS  # the most facts that one question joins
    update_rate: float = 0.2  # the share of facts that change an earlier one
    noise: float = 0.0  # the share of the chatter that is topical
    questions: int | None = None  # by default one turn in eight, and at most 200

    def __post_init__(self) -> None:
        _check("number of turns", self.turns, FEWEST_TURNS, MAX_TURNS)
        _check("share of facts", self.fact_share, 0.05, 1)
        _check("number of hops", self.hops, 1, MOST_HOPS)
        _check("rate of updates", self.update_rate, 0, 0.8)
        _check("share of topical noise", self.noise, 0, 1)
        _check("number of questions", self.question_count, 1, self.turns // 2)

    @property
    def question_count(self) -> int:
        return min(self.turns // 8, 200) if self.questions is None else self.questions

    @property
    def name(self) -> str:
        """Says how it differs from the defaults, so that different settings never share one."""
        usual = Settings()
        parts = [f"generated_seed{self.seed}_{self.turns}turns"]
        for field in ("fact_share", "hops", "update_rate", "noise", "questions"):
            if getattr(self, field) != getattr(usual, field):
                parts.append(f"{field.partition('_')[0]}{getattr(self, field):g}")
        return "_".join(parts)


def _check(what: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise MemdashError(f"The {what} is {value:,}. Use a value from {least:,} to {most:,}.")
