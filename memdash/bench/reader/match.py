"""How much of a question each line of a passage accounts for."""

import math
from collections import defaultdict
from collections.abc import Sequence

from memdash.bench.reader.english import RELATED
from memdash.bench.reader.passage import Passage
from memdash.bench.reader.question import Question

Credits = dict[str, float]  # for each of the question's terms that is matched, from 0 to 1

_RELATED_CREDIT = 0.6
_NAME_WEIGHT = 1.5
_ASIDE_WEIGHT = 0.45
_MOST_LINES_A_TERM = 400


class Match:
    def __init__(
        self, question: Question, passage: Passage, likeness: Sequence[float] | None = None
    ) -> None:
        """`likeness` is each line's similarity in meaning to the question, where it is known."""
        self.question = question
        self.passage = passage
        self.likeness = likeness
        weights = {term: self._weight(term) for term in question.terms}
        self.total = sum(weights.values()) or 1.0
        self.weights = {term: weight / self.total for term, weight in weights.items()}
        self.by_line: dict[int, Credits] = defaultdict(dict)
        for term in question.terms:
            for other in () if term in question.named else RELATED.get(term, ()):
                for at in passage.stated.get(other, ())[-_MOST_LINES_A_TERM:]:
                    self.by_line[at][term] = _RELATED_CREDIT
            for at in passage.by_term.get(term, ())[-_MOST_LINES_A_TERM:]:
                self.by_line[at][term] = 1.0
        # A term that the context states somewhere is one that the right lines could have matched.
        self.known = [term for term in question.terms if passage.stated.get(term)]
        self.covers = {at: self.cover(credits) for at, credits in self.by_line.items()}

    def cover(self, credits: Credits) -> float:
        return sum([self.weights[term] * credit for term, credit in credits.items()])

    def _weight(self, term: str) -> float:
        """Falls with the lines that hold the term, whatever the size of the context."""
        question = self.question
        weight = _NAME_WEIGHT if term in question.named else 1.0
        if term in question.asides:
            weight = _ASIDE_WEIGHT
        return weight / (1 + 0.35 * math.log(len(self.passage.stated.get(term, ())) or 1))
