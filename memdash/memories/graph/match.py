"""A question's terms, found in the turns."""

import re

import numpy as np

from memdash.memories.graph.question import Question
from memdash.memories.graph.turn_index import TurnIndex
from memdash.retrieval.ranking import scaled
from memdash.text import terms

_TRACKED_TERMS = 8  # one bit each in a byte
_BITS = ((np.arange(256)[:, None] >> np.arange(_TRACKED_TERMS)) & 1).astype(np.float32)
_KINDRED_WEIGHT = 0.6
_WORD = re.compile(r"\w+")


class Match:
    """The rarest terms are tracked as bits, so that what several turns cover is a bitwise or."""

    def __init__(self, question: Question, index: TurnIndex) -> None:
        self.question, self.index = question, index
        said = (index.speakers_by_word.get(word, ()) for word in _WORD.findall(question.text))
        self.speakers = list(dict.fromkeys(speaker for speakers in said for speaker in speakers))
        self.speaker_terms = terms(" ".join(self.speakers))
        topical = [term for term in question.terms if term not in self.speaker_terms]
        forms = {term: index.forms_of(term) for term in topical or question.terms}
        self.unknown = [term for term, known in forms.items() if not known]
        rarity = {t: min(map(index.words.idf, known)) for t, known in forms.items() if known}
        self.tracked = sorted(rarity, key=rarity.__getitem__, reverse=True)[:_TRACKED_TERMS]

        scores = np.zeros(len(index), np.float32)
        self.bit_array = np.zeros(len(index), np.uint8)
        self.rows_by_bit: list[tuple[int, np.ndarray]] = []
        for term in rarity:
            bit = 1 << self.tracked.index(term) if term in self.tracked else 0
            for form in forms[term]:
                rows, values = index.words.matches(form)
                if form != term:
                    values = values * (_KINDRED_WEIGHT * rarity[term] / index.words.idf(form))
                scores[rows] += values
                if bit:
                    self.bit_array[rows] |= bit
                    self.rows_by_bit.append((bit, rows))
        self.scores = scaled(scores)
        self.meaning = index.vectors.scores(question.text) if index.vectors else None

        total = sum(rarity[term] for term in self.tracked)
        weights = np.array([rarity[term] / total for term in self.tracked], np.float32)
        self.share_array = _BITS[:, : len(weights)] @ weights  # of the question, for each byte
        # The same as plain Python values, which are far quicker to read one at a time.
        self.bits: bytes = self.bit_array.tobytes()
        self.share: list[float] = self.share_array.tolist()
