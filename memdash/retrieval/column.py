"""A NumPy array that can be appended to."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Column:
    """With a width it is a table, each of whose columns lies together in memory."""

    __slots__ = ("_buffer", "_size")

    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._buffer = np.zeros(4 if width is None else (4, width), dtype, order="F")
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, value: ArrayLike | None) -> None:
        """None gives zeros."""
        if self._size == len(self._buffer):
            self._buffer = np.asfortranarray(np.concatenate((self._buffer, self._buffer)))
        self._buffer[self._size] = 0 if value is None else value
        self._size += 1

    @property
    def values(self) -> np.ndarray:
        """A view, good until the next append."""
        return self._buffer[: self._size]
