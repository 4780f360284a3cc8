"""Ranks a later turn that may be an update about as high as the turn that it would outdate."""

import math
from collections.abc import Iterator

from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.updates.claims import Claim
from memdash.retrieval.updates.scorer import Updates

_MOST_FOLLOWED = 12  # rows
_LAG_OF_THE_PAST = 2.0  # in log odds; a question about the past may mean the old turn


def lift_updates(search: Search, updates: Updates) -> set[int]:
    """Raises the scores of the best rows' suspected updates, and of theirs. Gives those rows."""
    scores, lifted = search.cells, set[int]()
    asking = search.match.question
    least_lag = _LAG_OF_THE_PAST * asking.about_past
    waiting = [] if asking.may_name_a_day and asking.about_past else [r for r, _ in search.seeds()]
    for place, row in enumerate(waiting):
        if place == _MOST_FOLLOWED:
            break
        for later, chance in _suspects(row, search.index, updates):
            lifted.add(later)
            score = scores[row] + min(math.log(chance), -least_lag)  # scores are log odds
            if score > scores[later]:
                scores[later] = score
                waiting.append(later)
    return lifted


def _suspects(row: int, index: PassageIndex, updates: Updates) -> Iterator[tuple[int, float]]:
    for old, new, chance in updates.suspected.get(index.turns[row].number, ())[-_MOST_FOLLOWED:]:
        if _row_of(old, index) == row and (later := _row_of(new, index)) not in (None, row):
            yield later or 0, chance


def _row_of(claim: Claim, index: PassageIndex) -> int | None:
    """The passage where the claim starts, or None if its turn was dropped."""
    row = index.first_rows.get(claim.turn.number)
    while row is not None and (span := index.snippets[row].span) and span[1] <= claim.span[0]:
        row += 1
    return row
