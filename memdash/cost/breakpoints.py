"""Where a request's cache breakpoints go. The bill and `AgentMemory` both follow this rule."""

from typing import NamedTuple


class Marks(NamedTuple):
    """A request's breakpoints, besides the one that ends its system prompt and tools.

    Each is a distance from the end of the system prompt, in messages or in tokens; 0 is none.
    They follow from the last request alone, so a live agent can set them.

    >>> first = Marks().after(shared=0, end=3)
    >>> first.after(shared=3, end=5)
    Marks(read=3, edit=0, end=5)
    >>> first.after(shared=2, end=5)
    Marks(read=0, edit=2, end=5)
    """

    read: int = 0  # the furthest breakpoint of the last request that this one still starts with
    edit: int = 0  # where a request last departed from the one before it
    end: int = 0

    def after(self, shared: int, end: int) -> "Marks":
        """The next request's marks. It starts with `shared` of this one, and caches up to `end`."""
        shared = min(shared, end)
        if shared >= self.end:
            return Marks(self.end, self.edit, end)
        return Marks(max(mark for mark in (0, *self) if mark <= shared), shared, end)
