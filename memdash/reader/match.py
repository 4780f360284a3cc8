"""How much of a question each line of a passage accounts for."""

import math
from collections import defaultdict
from collections.abc import Sequence

from memdash.reader.english import RELATED
from memdash.reader.lines import name_terms
from memdash.reader.passage import Passage
from memdash.reader.question import Question

Credits = dict[str, float]  # for each of the question's terms that is matched, from 0 to 1

_RELATED_CREDIT = 0.6
_SPEAKER_CREDIT = 0.7
_NAME_WEIGHT = 1.5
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
        total = sum(weights.values()) or 1.0
        self.weights = {term: weight / total for term, weight in weights.items()}
        self.by_line: dict[int, Credits] = defaultdict(dict)
        for term in question.terms:
            for other in () if term in question.named else RELATED.get(term, ()):
                for at in passage.stated.get(other, ())[-_MOST_LINES_A_TERM:]:
                    self.by_line[at][term] = _RELATED_CREDIT
            for at in passage.by_term.get(term, ())[-_MOST_LINES_A_TERM:]:
                self.by_line[at][term] = 1.0
        self.speakers = {name for name in passage.speakers if name_terms(name) & question.named}
        if self.speakers:
            self._credit_speakers()
        # A term that the context states somewhere is one that the right lines could have matched.
        self.known = [term for term in question.terms if passage.stated.get(term)]
        self.covers = {
            at: sum([self.weights[term] * credit for term, credit in credits.items()])
            for at, credits in self.by_line.items()
        }

    def _credit_speakers(self) -> None:
        """What people say is mostly about themselves, and being greeted says nothing of them."""
        terms = sorted(self.question.named & frozenset().union(*map(name_terms, self.speakers)))
        for at, credits in self.by_line.items():
            line = self.passage.lines[at]
            for term in terms:
                if term in name_terms(line.speaker):
                    credits.setdefault(term, _SPEAKER_CREDIT)
                elif term in line.addressed:
                    credits.pop(term, None)

    def _weight(self, term: str) -> float:
        """Falls with the lines that hold the term, whatever the size of the context."""
        weight = _NAME_WEIGHT if term in self.question.named else 1.0
        return weight / (1 + 0.35 * math.log(len(self.passage.stated.get(term, ())) or 1))
