"""A question's terms, found in the passages."""

import numpy as np

from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.question import Question
from memdash.text import terms

_SEARCHED_TERMS = 32
_TRACKED_TERMS = 8  # one bit each in a byte
_BITS = ((np.arange(256)[:, None] >> np.arange(_TRACKED_TERMS)) & 1).astype(np.float32)
_KINDRED_WEIGHT = 0.5
_EVERYDAY_WEIGHT = 0.55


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
        rarity = {
            term: min(map(words.idf, known)) * (_EVERYDAY_WEIGHT if term in EVERYDAY_TERMS else 1)
            for term, known in forms.items()
            if known
        }
        searched = sorted(rarity, key=rarity.__getitem__, reverse=True)[:_SEARCHED_TERMS]
        self.tracked = searched[:_TRACKED_TERMS]

        total = sum([rarity[term] for term in self.tracked])
        shares = np.array([rarity[term] / total for term in self.tracked], np.float32)
        self.shares = _BITS[:, : len(shares)] @ shares  # of the question, for each byte

        self.tracked_share = len(self.tracked) / (len(forms) or 1)  # of the question's terms

        found = [(place, term, form) for place, term in enumerate(searched) for form in forms[term]]
        counts = [len(words.rows[form]) for _, _, form in found]
        weights = [
            rarity[t] * (1 if form == t else _KINDRED_WEIGHT) / total for _, t, form in found
        ]
        # Every row of every term, term after term, and the term's share of the question in each.
        self.hits = np.frombuffer(b"".join([words.rows[form] for *_, form in found]), np.int64)
        self.hit_shares = np.array(weights, np.float32).repeat(counts)
        in_rows = np.frombuffer(b"".join([words.weights[form] for *_, form in found]), np.float32)

        self.scores = np.zeros(len(index), np.float32)  # as shares of the best
        np.add.at(self.scores, self.hits, in_rows * self.hit_shares)
        if found:
            self.scores *= 1 / self.scores.max()
        self.bit_array, start = np.zeros(len(index), np.uint8), 0
        for (place, _, _), count in zip(found, counts, strict=True):
            if place < _TRACKED_TERMS:
                self.bit_array[self.hits[start : start + count]] |= 1 << place
            start += count
        self.meaning = index.vectors.scores(question.text) if index.vectors else None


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
