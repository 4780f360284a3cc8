"""A question's terms, found in the passages."""

from operator import itemgetter

import numpy as np

from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.question import Asking
from memdash.text import terms

REACH = 2  # rows on either side that count as neighbours

_SEARCHED_TERMS = 32
_TRACKED_TERMS = 8  # one bit each in a byte
_BITS = ((np.arange(256) >> np.arange(_TRACKED_TERMS)[:, None]) & 1).astype(np.float32)
_KINDRED_WEIGHT = 0.5
_EVERYDAY_WEIGHT = 0.55


class Match:
    """The rarest terms are tracked as bits, so that what several rows cover is a bitwise or."""

    def __init__(self, question: Asking, index: PassageIndex) -> None:
        self.question, self.index = question, index
        words = index.words
        self.speakers = _named_speakers(question, index)
        self.speaker_terms = terms(" ".join(self.speakers)) if self.speakers else []
        topical = [term for term in question.terms if term not in self.speaker_terms]
        self.unknown: list[str] = []
        known = []
        for term in topical or question.terms:
            if forms := words.forms_of(term):
                rarity = min(map(words.idf, forms))
                known.append(
                    (rarity * _EVERYDAY_WEIGHT if term in EVERYDAY_TERMS else rarity, term, forms)
                )
            else:
                self.unknown.append(term)
        known.sort(key=itemgetter(0), reverse=True)
        tracked = known[:_TRACKED_TERMS]
        self.tracked = [term for _, term, _ in tracked]
        self.tracked_share = len(tracked) / (len(known) + len(self.unknown) or 1)  # of all terms
        total = sum([rarity for rarity, _, _ in tracked])
        shares = np.array([rarity / total for rarity, _, _ in tracked], np.float32)
        self.shares = shares.dot(_BITS[: len(shares)])  # of the question, for each byte

        # With zeros on either side, so that each row's neighbours are a slice.
        self.padded = np.zeros(len(index) + 2 * REACH, np.float32)
        self.padded_bits = np.zeros(len(self.padded), np.uint8)
        self.scores = self.padded[REACH:-REACH]  # as shares of the best
        self.bit_array = self.padded_bits[REACH:-REACH]
        if known:
            self._score(known[:_SEARCHED_TERMS])
        self.meaning = index.vectors.scores(question.text) if index.vectors else None

    def _score(self, known: list[tuple[float, str, list[str]]]) -> None:
        """All the terms' rows are added in one step: NumPy's cost here is per call, not per row."""
        words = self.index.words
        rows, weights, factors, bits, counts = [], [], [], [], []
        for place, (rarity, term, forms) in enumerate(known):
            bit = 1 << place if place < _TRACKED_TERMS else 0
            for form in forms:
                rows.append(words.rows[form])
                weights.append(words.weights[form])
                factors.append(rarity if form == term else rarity * _KINDRED_WEIGHT)
                bits.append(bit if len(forms) == 1 else 0)
                counts.append(len(rows[-1]))
                if len(forms) > 1:  # a row may have two of them, so their bits cannot be summed
                    self.bit_array[np.array(rows[-1])] |= bit
        hits, repeats = np.frombuffer(b"".join(rows), np.int64), np.array(counts)
        values = np.array(factors, np.float32).repeat(repeats)
        values *= np.frombuffer(b"".join(weights), np.float32)
        np.add.at(self.scores, hits, values)
        np.add.at(self.bit_array, hits, np.array(bits, np.uint8).repeat(repeats))
        self.scores *= 1 / self.scores.item(self.scores.argmax())


def _named_speakers(question: Asking, index: PassageIndex) -> list[str]:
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
