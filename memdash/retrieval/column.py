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
        """None leaves zeros."""
        if self._size == len(self._buffer):
            self._grow(self._size)
        if value is not None:
            self._buffer[self._size] = value
        self._size += 1

    def extend(self, values: np.ndarray) -> None:
        end = self._size + len(values)
        if end > len(self._buffer):
            self._grow(end)
        self._buffer[self._size : end] = values
        self._size = end

    @property
    def values(self) -> np.ndarray:
        """A view, good until the next append."""
        return self._buffer[: self._size]

    def _grow(self, needed: int) -> None:
        held = self.values
        self._buffer = np.zeros((2 * needed, *held.shape[1:]), held.dtype, order="F")
        self._buffer[: self._size] = held
