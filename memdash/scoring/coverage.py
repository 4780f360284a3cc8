"""Which parts of a turn a snippet repeats, judged by its text alone.

White space is ignored, since a memory that stores chunks may cut and rejoin a turn anywhere.
"""

from collections.abc import Iterator

from memdash.text import common_length

Span = tuple[int, int]

_ANCHOR = 10  # characters looked up at a time; any match of twice this length holds an anchor
_LEAST_MATCH = 2 * _ANCHOR  # a shorter one may be chance


def squeezed(text: str) -> str:
    return "".join(text.split())


class Coverage:
    """How much of one span of a text has arrived. Both are without white space."""

    def __init__(self, text: str, span: Span) -> None:
        self._text, self._span = text, span
        self._arrived = bytearray(span[1] - span[0])

    @property
    def share(self) -> float:
        return self._arrived.count(1) / len(self._arrived) if self._arrived else 0.0

    def add(self, sent: str) -> bool:
        """Takes in a snippet's text, and says whether it repeats any of the span."""
        first, last = self._span
        overlaps = False
        for start, end in self._matches(sent):
            start, end = max(start, first) - first, min(end, last) - first
            if start < end:
                self._arrived[start:end] = b"\1" * (end - start)
                overlaps = True
        return overlaps

    def _matches(self, sent: str) -> Iterator[Span]:
        if (start := self._find(sent)) >= 0:
            yield start, start + len(sent)
            return
        at, text = 0, self._text
        while at + _ANCHOR <= len(sent):
            # A longer anchor first, since a short one may stand in several places.
            start = self._find(sent[at : at + 4 * _ANCHOR])
            if start < 0:
                start = self._find(sent[at : at + _ANCHOR])
            ahead = _ANCHOR
            if start >= 0:
                ahead = common_length(sent[at:], text[start : start + len(sent)])
                before = text[max(start - at, 0) : start]
                behind = common_length(reversed(sent[:at]), reversed(before))
                # A chunk that runs on into the next turn may hold only a little of this one.
                at_an_edge = start == behind or start + ahead == len(text)
                if ahead + behind >= _LEAST_MATCH or at_an_edge:
                    yield start - behind, start + ahead
                else:
                    ahead = _ANCHOR
            at += ahead
        yield from self._edges(sent)

    def _edges(self, sent: str) -> Iterator[Span]:
        """A few characters with which a chunk ends the turn, or starts it."""
        text = self._text
        for size in range(min(_LEAST_MATCH, len(sent), len(text) - 1), 0, -1):
            if sent.startswith(text[-size:]):
                yield len(text) - size, len(text)
            if sent.endswith(f":{text[:size]}") or (size > 1 and sent.endswith(text[:size])):
                yield 0, size

    def _find(self, piece: str) -> int:
        """Where a piece stands. If in several places, then at one that is still missing."""
        missing = self._span[0] + max(self._arrived.find(0), 0)
        start = self._text.find(piece, max(missing - len(piece) + 1, 0))
        return start if 0 <= start < self._span[1] else self._text.find(piece)
