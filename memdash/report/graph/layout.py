"""Places boxes, and the labels on the links between them, so that none covers another.

Force layouts treat nodes as points and know nothing of edge labels, and their output has to be
shrunk until it is unreadable. This one fills a wide sheet of cells a box at a time, choosing the
free spot with short links and little clutter, then moves each box again with the rest in place.
It draws no random numbers.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import networkx as nx
import numpy as np

Size = tuple[float, float]  # width and height in pixels
Link = tuple[int, int]  # indexes of two different boxes, the lower first
_Area = tuple[np.ndarray, np.ndarray]  # a centre, and half the width and height, in cells

CANVAS = (668, 378)  # pixels, inside its margins, on the Graph page in a 1280x720 window
_ASPECT = CANVAS[0] / CANVAS[1]
_SMALLEST_AREA = CANVAS[0] * CANVAS[1]
_CELL = 6  # pixels
_CHAIN_STEP, _CHAIN_SWING = 140, 58  # pixels: the least from box to box, and off the middle line
_DENSITIES = (0.58, 0.48, 0.36, 0.25)  # the share of the sheet that boxes and labels cover
_MARGIN = 1.5  # the sheet is this much wider and taller than the area aimed for
_BOX_GAP, _LABEL_GAP = (10, 9), (4, 2)  # kept clear on each side; leaves room for arrowheads
_CANDIDATES = 900
_LABEL_SHARES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12, 0.88)
_LINE_SAMPLES = np.linspace(0, 1, 24)[:, None, None]
_BUSIEST_MOVED = 8  # links; a hub stays where its branches grew from
_MOST_POLISHED = 100  # boxes; beyond this a second pass costs more time than it is worth

# Costs, in cells of link length.
_OVERLAP, _OUTSIDE, _LINE_UNDER_BOX, _CROSSING, _OFF_CENTRE = 20_000, 80, 30, 1.5, 12
_ON_CHAIN = 25  # times as much, for whatever crosses a hop


def lay_out(
    boxes: Sequence[Size], labels: Mapping[Link, Size], chain: Sequence[int] = ()
) -> tuple[list[Size], dict[Link, float]]:
    """Places boxes and link labels of these sizes. Only in a very tangled graph do any overlap.

    The boxes of a `chain` run from left to right, and the rest are fitted around them. Returns
    each box's centre, and how far along each link its label sits, from 0 to 1.
    """
    for density in _DENSITIES:
        pinned = _chain_places(boxes, labels, chain)
        sheet = _Sheet(boxes, labels, density, pinned)
        order = [box for box in _placing_order(sheet.graph, chain) if box not in pinned]
        for box in order:
            sheet.place(box)
        movable = [box for box in order if 0 < sheet.graph.degree(box) <= _BUSIEST_MOVED]
        for box in movable if len(boxes) <= _MOST_POLISHED else ():
            sheet.move(box)
        for box in movable:
            if sheet.is_covered(box):
                sheet.move(box)
        if not any(map(sheet.is_covered, range(len(boxes)))):
            break
    centres = (sheet.centres[box] * _CELL for box in range(len(boxes)))
    return [(int(x), int(y)) for x, y in centres], sheet.shares


def _chain_places(
    boxes: Sequence[Size], labels: Mapping[Link, Size], chain: Sequence[int]
) -> dict[int, Size]:
    """Where a chain's boxes go, from the middle: in a line if it is short, else in a zigzag."""
    if len(chain) < 2:
        return {}
    box = max(boxes[each][0] for each in chain)
    label = max(labels.get(_link(*pair), (0, 0))[0] for pair in pairwise(chain))
    if len(chain) == 2:
        step, swing = box + label + 70, 0
    else:
        step = max(box / 2 + 30, label + 16, _CHAIN_STEP, 440 / (len(chain) - 1))
        swing = _CHAIN_SWING
    middle = (len(chain) - 1) / 2
    return {each: ((n - middle) * step, swing * (-1) ** (n + 1)) for n, each in enumerate(chain)}


def _placing_order(graph: nx.Graph, chain: Sequence[int]) -> Iterator[int]:
    """The chain and its neighbours, and then the other groups, largest first, from their hubs."""

    def busiest(boxes: Iterator[int]) -> list[int]:
        return sorted(boxes, key=lambda box: (-graph.degree(box), box))

    around = [box for layer in nx.bfs_layers(graph, list(chain)) for box in layer]
    yield from around
    apart = nx.connected_components(graph.subgraph(set(graph) - set(around)))
    for group in sorted(apart, key=lambda g: (-len(g), min(g))):
        hub = busiest(iter(group))[0]
        yield hub
        # Depth first, so that a branch takes its room before its cousins close in around it.
        yield from (box for _, box in nx.dfs_edges(graph, hub, sort_neighbors=busiest))


def _half_cells(size: Size, gap: Size) -> np.ndarray:
    return np.ceil((np.array(size) / 2 + gap) / _CELL).astype(int)


class _Layer:
    """How many things cover each cell, with the sum over any rectangle in constant time."""

    def __init__(self, shape: np.ndarray) -> None:
        self.cells = np.zeros(shape, np.int32)
        self._shape = shape
        self._sums = np.zeros(shape + 1, np.int32)

    def area(self, centre: np.ndarray, half: np.ndarray) -> np.ndarray:
        (left, top), (right, bottom) = np.maximum(centre - half, 0), centre + half
        return self.cells[left:right, top:bottom]

    def refresh(self) -> None:
        self._sums[1:, 1:] = self.cells.cumsum(0, np.int32).cumsum(1, np.int32)

    def under(self, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
        x, y, sums = centres[..., 0], centres[..., 1], self._sums
        left, top = np.maximum(x - half[0], 0), np.maximum(y - half[1], 0)
        right = np.minimum(x + half[0], self._shape[0])
        bottom = np.minimum(y + half[1], self._shape[1])
        return np.asarray(
            sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        )


class _Sheet:
    def __init__(
        self,
        boxes: Sequence[Size],
        labels: Mapping[Link, Size],
        density: float,
        pinned: Mapping[int, Size],
    ) -> None:
        self.graph = nx.empty_graph(len(boxes))
        self.graph.add_edges_from(labels)
        self.centres: dict[int, np.ndarray] = {}
        self.shares: dict[Link, float] = {}
        self._pinned = set(pinned)
        self._boxes = [_half_cells(size, _BOX_GAP) for size in boxes]
        self._labels = {link: _half_cells(size, _LABEL_GAP) for link, size in labels.items()}
        covered = sum(4 * half.prod() for half in (*self._boxes, *self._labels.values()))
        area = max(covered / density, _SMALLEST_AREA / _CELL**2)
        widest = max((2 * abs(x) + boxes[box][0] for box, (x, _) in pinned.items()), default=0)
        area = max(area, (widest / _CELL) ** 2 / _ASPECT)
        self._reach = np.sqrt(area * np.array([_ASPECT, 1 / _ASPECT])) / 2
        shape = np.ceil(self._reach * 2 * _MARGIN).astype(int)
        self._middle = shape // 2
        self._solid, self._lines = _Layer(shape), _Layer(shape)
        step = 2 if len(boxes) <= _MOST_POLISHED else 4
        self._spots = np.mgrid[0 : shape[0] : step + 1, 0 : shape[1] : step].reshape(2, -1).T
        for box, place in pinned.items():
            self.place(box, at=self._middle + np.rint(np.array(place) / _CELL).astype(int))

    def place(self, box: int, at: np.ndarray | None = None) -> None:
        self._solid.refresh()
        self._lines.refresh()
        anchors = [other for other in self.graph[box] if other in self.centres]
        spots, cost = self._candidates(box, anchors) if at is None else (at[None], np.zeros(1))
        taken = [(spots, self._boxes[box])]
        shares = {}
        for other in anchors:
            link = _link(box, other)
            ends = (spots, self.centres[other]) if box < other else (self.centres[other], spots)
            label_cost, shares[link] = self._label_cost(link, ends, taken)
            taken.append((_along(*ends, shares[link][:, None]), self._labels[link]))
            cost += label_cost + self._line_cost(other, spots)
        chosen = int(cost.argmin())
        self.centres[box] = spots[chosen]
        self.shares.update({link: float(each[chosen]) for link, each in shares.items()})
        self._paint(box, 1)

    def move(self, box: int) -> None:
        self._paint(box, -1)
        del self.centres[box]
        self.place(box)

    def is_covered(self, box: int) -> bool:
        """Whether the box or one of its labels overlaps something by more than their gaps."""
        labels = (self._label_area(_link(box, other)) for other in self.graph[box])
        areas = ((self.centres[box], self._boxes[box]), *labels)
        return any(self._solid.area(centre, half - 1).max(initial=0) > 1 for centre, half in areas)

    def _candidates(self, box: int, anchors: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The best free spots by the costs that are cheap to work out, with those costs."""
        half = self._boxes[box]
        spots = self._spots[self._solid.cells[self._spots[:, 0], self._spots[:, 1]] == 0]
        spots = spots[self._solid.under(spots, half) == 0]
        if not len(spots):
            spots = self._spots
        offset = np.abs(spots - self._middle)
        outside = np.maximum(offset + half - self._reach, 0)
        cost = _OUTSIDE * (outside[:, 0] + outside[:, 1] * _ASPECT)
        cost += self._lines.under(spots, half) * _LINE_UNDER_BOX
        if not anchors:
            cost += np.hypot(*offset.T)
        for other in anchors:
            cost += np.hypot(*(spots - self.centres[other]).T)
        best = np.argsort(cost, kind="stable")[:_CANDIDATES]
        return spots[best], cost[best]

    def _label_cost(
        self, link: Link, ends: tuple[np.ndarray, np.ndarray], taken: Sequence[_Area]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each spot, the cost of the best place for a link's label, and that place."""
        label, shares = self._labels[link], np.array(_LABEL_SHARES)
        middles = _along(*ends, shares[:, None, None])
        covered = self._solid.under(middles, label) > 0
        for centres, half in taken:
            close = np.abs(middles - centres) < label + half
            covered |= close[..., 0] & close[..., 1]
        costs = _OVERLAP * covered + self._lines.under(middles, label) * _LINE_UNDER_BOX
        costs = costs + np.abs(shares - 0.5)[:, None] * _OFF_CENTRE
        return costs.min(0), shares[costs.argmin(0)]

    def _line_cost(self, other: int, spots: np.ndarray) -> np.ndarray:
        """The cost of the boxes and lines that a line from each spot to `other` would cross."""
        anchor, (across, down) = self.centres[other], self._boxes[other]
        points = _along(spots, anchor, _LINE_SAMPLES)
        x, y = points[..., 0], points[..., 1]
        clear_of_anchor = (np.abs(x - anchor[0]) > across) | (np.abs(y - anchor[1]) > down)
        clutter = self._solid.cells[x, y] * _LINE_UNDER_BOX + self._lines.cells[x, y] * _CROSSING
        return np.asarray((clutter * clear_of_anchor).mean(0) * np.hypot(*(spots - anchor).T))

    def _label_area(self, link: Link) -> _Area:
        start, end = self.centres[link[0]], self.centres[link[1]]
        return _along(start, end, self.shares[link]), self._labels[link]

    def _paint(self, box: int, amount: int) -> None:
        self._solid.area(self.centres[box], self._boxes[box])[:] += amount
        for other in self.graph[box]:
            if other in self.centres:
                link = _link(box, other)
                self._solid.area(*self._label_area(link))[:] += amount
                start, end = self.centres[link[0]], self.centres[link[1]]
                steps = np.linspace(0, 1, np.abs(end - start).max() + 1)[:, None]
                x, y = _along(start, end, steps).T
                self._lines.cells[x, y] += amount * (_ON_CHAIN if {*link} <= self._pinned else 1)


def _link(one: int, other: int) -> Link:
    return min(one, other), max(one, other)


def _along(start: np.ndarray, end: np.ndarray, share: float | np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(start + (end - start) * share), int)
