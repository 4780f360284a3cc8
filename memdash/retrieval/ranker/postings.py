"""The rows in which each term stands, with BM25's weight for it in each."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

from memdash.retrieval.bm25 import inverse_frequency

_K1, _B = 1.0, 0.6
# Lengths are set against a fixed norm, where BM25 takes the mean. A weight is then final when it
# is written, and a question that follows a new turn has nothing to recompute.
_USUAL_TERMS = 16
# A topic is explained where it is raised; the rows just after that only comment on it.
_TOPIC_SPAN, _ECHO = 6, 0.88
_PREFIX = 4
_MOST_KINDRED = 24


class Postings:
    def __init__(self) -> None:
        self.rows: dict[str, array[int]] = {}
        self.weights: dict[str, array[float]] = {}
        self._size = 0
        self._by_prefix: dict[str, list[str]] = defaultdict(list)

    def add(self, terms: Sequence[str]) -> tuple[int, float]:
        """Takes the next row's terms. Gives how many are new, and the share that raise a topic."""
        row, known, raised = self._size, len(self.rows), 0
        damping = _K1 * (1 - _B + _B * len(terms) / _USUAL_TERMS)
        counts = Counter(terms)
        for term, count in counts.items():
            weight = count / (count + damping)
            if (rows := self.rows.get(term)) is None:
                rows = self.rows[term] = array("q")
                self.weights[term] = array("f")
                if len(term) >= _PREFIX and term.isalpha():
                    self._by_prefix[term[:_PREFIX]].append(term)
            if rows and row - rows[-1] <= _TOPIC_SPAN:
                weight *= _ECHO
            else:
                raised += 1
            self.weights[term].append(weight)
            rows.append(row)
        self._size += 1
        return len(self.rows) - known, raised / (len(counts) + 1)

    def idf(self, term: str) -> float:
        return inverse_frequency(len(self.rows[term]), self._size)

    def forms_of(self, term: str) -> list[str]:
        """The term if it occurs, and forms that stemming leaves apart: "auth", "authentication"."""
        forms, beginning = [term] if term in self.rows else [], term[:6]
        for other in self._by_prefix.get(term[:_PREFIX], ())[:_MOST_KINDRED]:
            if other != term and (other.startswith(beginning) or term.startswith(other)):
                forms.append(other)
        return forms
