"""A NumPy array that can be appended to."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Column:
    __slots__ = ("_buffer", "_size")

    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._buffer = np.zeros(4 if width is None else (4, width), dtype)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, value: ArrayLike) -> None:
        if self._size == len(self._buffer):
            self._buffer = np.concatenate((self._buffer, np.zeros_like(self._buffer)))
        self._buffer[self._size] = value
        self._size += 1

    @property
    def values(self) -> np.ndarray:
        """A view, good until the next append."""
        return self._buffer[: self._size]
