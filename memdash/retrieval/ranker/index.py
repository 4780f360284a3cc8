"""A conversation's passages as rows: terms, speaker, turn, session, day and traits."""

from array import array
from collections import defaultdict
from datetime import timedelta

import numpy as np

from memdash.core import Embedder, Snippet, Turn
from memdash.dialogue import Dialogue
from memdash.retrieval.column import Column
from memdash.retrieval.dense import TurnVectors
from memdash.retrieval.passages import said
from memdash.retrieval.ranker.postings import Postings
from memdash.retrieval.ranker.traits import Traits, traits_of
from memdash.retrieval.ranker.weights import load_weights
from memdash.retrieval.results import ResultUse
from memdash.text import terms

_PAUSE_BETWEEN_SESSIONS = timedelta(hours=3)


class PassageIndex:
    def __init__(self, embedder: Embedder | None, dialogue: Dialogue | None = None) -> None:
        """With an agent's `dialogue`, it also follows which of the tools' results are in use."""
        self.weights = load_weights("embeddings" if embedder else "words")
        self.snippets: list[Snippet] = []
        self.turns: list[Turn] = []  # one for each row
        self.terms: list[list[str]] = []
        self.words = Postings()
        self.vectors = TurnVectors(embedder) if embedder else None
        self.rows_by_speaker: dict[str, array[int]] = {}
        self.speakers_by_word: dict[str, list[str]] = defaultdict(list)
        self.turn_starts = array("q")  # rows
        self.first_rows: dict[int, int] = {}  # the same, by the turn's number
        self.session_starts = array("q")
        self.days = array("i")  # ordinals; 0 for a turn without a date
        self.last_day = 0
        self.use = dialogue and ResultUse(dialogue)
        self._traits = Column(np.float32, len(Traits._fields))
        # What a row's traits add to each signal's weight, which no question changes.
        self._crossed = sorted({name.partition("*")[0] for name in self.weights if "*" in name})
        self._by_trait = np.array(
            [[self.weights.get(f"{s}*{t}", 0) for t in Traits._fields] for s in self._crossed]
        )
        self._gains = Column(np.float32, len(self._crossed))

    def __len__(self) -> int:
        return len(self.snippets)

    def add(self, turn: Turn, passages: list[Snippet], also: list[str] | None = None) -> None:
        """Adds a turn's passages. `also` has, for each, more text by which it can be found."""
        last = self.turns[-1] if self.turns else None
        first_row = len(self.snippets)
        if last is None or _opens_session(turn, last):
            self.session_starts.append(first_row)
        self.turn_starts.append(first_row)
        self.first_rows[turn.number] = first_row
        if turn.speaker not in self.rows_by_speaker:
            self.rows_by_speaker[turn.speaker] = array("q")
            for word in dict.fromkeys(turn.speaker.lower().split()):
                self.speakers_by_word[word].append(turn.speaker)
        day = turn.at.toordinal() if turn.at else 0
        self.last_day = max(self.last_day, day)
        for place, passage in enumerate(passages):
            text = said(passage, turn)
            found = terms(text)
            found += [term for term in terms(also[place] if also else "") if term not in found]
            traits = np.array(traits_of(text, turn, last, len(passages), *self.words.add(found)))
            self._traits.append(traits)
            self._gains.append(self._by_trait @ traits)
            self.rows_by_speaker[turn.speaker].append(first_row + place)
            self.snippets.append(passage)
            self.turns.append(turn)
            self.terms.append(found)
            self.days.append(day)
            if self.vectors:
                self.vectors.add(Turn(turn.number, turn.speaker, text))
        if self.use:
            self.use.observe(turn)

    def trait(self, name: str) -> np.ndarray:
        """One of the Traits, for every row."""
        return self._traits.values[:, Traits._fields.index(name)]

    def gains(self) -> dict[str, np.ndarray]:
        """For each signal whose weight depends on a row's traits, what they add in every row."""
        return dict(zip(self._crossed, self._gains.values.T, strict=True))


def _opens_session(turn: Turn, last: Turn) -> bool:
    if turn.session != last.session:
        return True
    return bool(turn.at and last.at and abs(turn.at - last.at) > _PAUSE_BETWEEN_SESSIONS)
