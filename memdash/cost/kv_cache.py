"""The accelerator memory that a prompt takes, whether or not it was read from a cache."""

from dataclasses import dataclass

from memdash.core import MemdashError
from memdash.cost.checks import require_range


@dataclass(frozen=True)
class ModelShape:
    """The defaults are Llama 3 8B's, at 16 bits a value."""

    layers: int = 32
    kv_heads: int = 8
    head_size: int = 128
    value_bytes: float = 2

    def __post_init__(self) -> None:
        require_range(self, ("layers", "kv_heads", "head_size"), least=1)
        require_range(self, ("value_bytes",), least=0.125)

    @classmethod
    def parse(cls, text: str) -> "ModelShape":
        try:
            layers, kv_heads, head_size, value_bytes = text.split(",")
            return cls(int(layers), int(kv_heads), int(head_size), float(value_bytes))
        except ValueError:
            raise MemdashError(
                f'The model shape is "{text}". '
                "Give layers, KV heads, head size and bytes a value, such as 32,8,128,2."
            ) from None

    def kv_bytes(self, tokens: int) -> float:
        """A key and a value for each token, in each head of each layer."""
        return 2 * self.layers * self.kv_heads * self.head_size * self.value_bytes * tokens
