"""The calculator: a chat of equal turns, and a cache that always hits."""

from dataclasses import dataclass

from memdash.cost.checks import require_range
from memdash.cost.rules import READ_MULTIPLIER, WRITE_MULTIPLIER


@dataclass(frozen=True)
class Chat:
    """A system prompt, then `turns` exchanges of a user's message and a reply, in tokens."""

    turns: int = 20
    system: int = 2000
    user: int = 50
    assistant: int = 150
    read_multiplier: float = READ_MULTIPLIER
    write_multiplier: float = WRITE_MULTIPLIER

    def __post_init__(self) -> None:
        require_range(self, ("turns",), least=1)
        require_range(self, ("system", "user", "assistant", "read_multiplier", "write_multiplier"))

    @property
    def input_tokens(self) -> int:
        """Σ s + (k − 1)·m + u, where m = u + a."""
        resent = self._exchange * self.turns * (self.turns - 1) // 2
        return self.turns * (self.system + self.user) + resent

    @property
    def output_tokens(self) -> int:
        return self.turns * self.assistant

    @property
    def processed_tokens(self) -> int:
        """Σ s + k·m."""
        return self.input_tokens + self.output_tokens

    @property
    def cached_equivalent_tokens(self) -> float:
        """The plain input tokens that cost as much: each is written once, then read."""
        written = self.system + self.user + (self.turns - 1) * self._exchange
        read = self.input_tokens - written
        return round(self.write_multiplier * written + self.read_multiplier * read, 6)

    @property
    def saving(self) -> float:
        """The share of the input bill that caching saves; negative when it costs more."""
        return 1 - self.cached_equivalent_tokens / self.input_tokens if self.input_tokens else 0

    def usd(self, input_tokens: float, input_price: float, output_price: float) -> float:
        """The bill for that much input and all the replies, at prices a million tokens."""
        return (input_tokens * input_price + self.output_tokens * output_price) / 1e6

    @property
    def _exchange(self) -> int:
        return self.user + self.assistant
