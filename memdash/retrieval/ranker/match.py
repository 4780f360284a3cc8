"""A question's terms, found in the passages."""

import numpy as np

from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.question import Question
from memdash.text import terms

_SEARCHED_TERMS = 32
_TRACKED_TERMS = 8  # one bit each in a byte
_BITS = ((np.arange(256)[:, None] >> np.arange(_TRACKED_TERMS)) & 1).astype(np.float32)
_KINDRED_WEIGHT = 0.6


class Match:
    """The rarest terms are tracked as bits, so that what several rows cover is a bitwise or."""

    def __init__(self, question: Question, index: PassageIndex) -> None:
        self.question, self.index = question, index
        words = index.words
        self.speakers = _named_speakers(question, index)
        self.speaker_terms = terms(" ".join(self.speakers)) if self.speakers else []
        topical = [term for term in question.terms if term not in self.speaker_terms]
        forms = {term: words.forms_of(term) for term in topical or question.terms}
        self.unknown = [term for term, known in forms.items() if not known]
        rarity = {term: min(map(words.idf, known)) for term, known in forms.items() if known}
        searched = sorted(rarity, key=rarity.__getitem__, reverse=True)[:_SEARCHED_TERMS]
        self.tracked = searched[:_TRACKED_TERMS]

        self.scores = scores = np.zeros(len(index), np.float32)  # as shares of the best
        self.bit_array = np.zeros(len(index), np.uint8)
        self.rows_by_bit: list[tuple[int, np.ndarray]] = []
        for place, term in enumerate(searched):
            for form in forms[term]:
                rows = np.array(words.rows[form])
                weight = words.idf(form) if form == term else _KINDRED_WEIGHT * rarity[term]
                np.add.at(scores, rows, np.frombuffer(words.weights[form], np.float32) * weight)
                if place < _TRACKED_TERMS:
                    self.bit_array[rows] |= 1 << place
                    self.rows_by_bit.append((1 << place, rows))
        if searched:
            scores *= 1 / scores.max()
        self.meaning = index.vectors.scores(question.text) if index.vectors else None

        total = sum(rarity[term] for term in self.tracked)
        shares = np.array([rarity[term] / total for term in self.tracked], np.float32)
        self.shares = _BITS[:, : len(shares)] @ shares  # of the question, for each byte


def _named_speakers(question: Question, index: PassageIndex) -> list[str]:
    """ "Will" names a speaker and "will" does not, unless that is how either of them is written."""
    named: dict[str, None] = {}
    for word in question.words:
        for speaker in index.speakers_by_word.get(word.lower(), ()):
            is_a_role = index.turns[index.rows_by_speaker[speaker][0]].role == speaker.lower()
            if word[0].isupper() or (
                not is_a_role and (word in speaker or question.text.islower())
            ):
                named[speaker] = None
    return list(named)
