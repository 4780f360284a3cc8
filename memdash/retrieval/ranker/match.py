"""A question's terms, found in the passages."""

from operator import itemgetter

import numpy as np

from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.question import Asking
from memdash.retrieval.ranking import scaled
from memdash.text import terms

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
        self.speaker_terms = terms(" ".join(self.speakers))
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

        scores = np.zeros(len(index), np.float32)
        self.bit_array = np.zeros(len(index), np.uint8)  # the tracked terms that each row has
        for place, (rarity, term, forms) in enumerate(known[:_SEARCHED_TERMS]):
            for form in forms:
                rows, weights = np.array(words.rows[form]), np.array(words.weights[form])
                scores[rows] += weights * (rarity if form == term else rarity * _KINDRED_WEIGHT)
                if place < _TRACKED_TERMS:
                    self.bit_array[rows] |= 1 << place
        self.scores = scaled(scores)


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
