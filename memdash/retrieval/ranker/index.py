"""A conversation's passages as rows: terms, speaker, turn, session, day and traits."""

import math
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
from memdash.retrieval.ranker.traits import TRAITS, Setting, read_passage
from memdash.retrieval.ranker.weights import load_weights
from memdash.retrieval.results import ResultUse
from memdash.text import terms as search_terms

_PAUSE_BETWEEN_SESSIONS = timedelta(hours=3)
_TRAIT_COLUMNS = {name: column for column, name in enumerate(TRAITS)}
_LONGEST_FRAGMENT = 30  # characters: an answer this short leans on its question


class PassageIndex:
    def __init__(self, embedder: Embedder | None, dialogue: Dialogue | None = None) -> None:
        """With an agent's `dialogue`, it also follows which of the tools' results are in use."""
        self.weights = load_weights("embeddings" if embedder else "words")
        self.snippets: list[Snippet] = []
        self.turns: list[Turn] = []  # one for each row
        self.terms: list[tuple[str, ...]] = []
        self.words = Postings()
        self.vectors = TurnVectors(embedder) if embedder else None
        self.rows_by_speaker: dict[str, array[int]] = {}
        self.speakers_by_word: dict[str, list[str]] = defaultdict(list)
        self.turn_starts = array("q")  # rows
        self.first_rows: dict[int, int] = {}  # the same, by the turn's number
        self.session_starts = array("q")
        self.days = array("i")  # ordinals; 0 for a turn without a date
        self.places = Column(np.float32)  # each row's own number, as of the last `gains`
        self.last_day = 0
        self.use = dialogue and ResultUse(dialogue)
        self._waiting = array("f")  # the traits of the rows that `_traits` lacks
        self._follows_question = False
        self._gain_columns, self._gain_weights = self._crossed_weights()
        self._traits = Column(np.float32, len(TRAITS))
        self._gains = Column(np.float32, len(self._gain_columns))
        self._gains_by_signal: dict[str, np.ndarray] = {}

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
            terms, wording = read_passage(text)
            if also and also[place]:
                terms += tuple(term for term in search_terms(also[place]) if term not in terms)
            if self._follows_question and len(text) < _LONGEST_FRAGMENT:
                wording = wording._replace(refers_back=True)
            new_terms, new_topic = self.words.add(terms)
            setting = Setting(
                by_user=turn.role == "user",
                by_assistant=turn.role == "assistant",
                by_tool=turn.role == "tool",
                user_asks=wording.asks * (turn.role == "user"),
                follows_question=self._follows_question,
                same_speaker=last is not None and last.speaker == turn.speaker,
                novelty=math.log1p(min(new_terms, 12)),
                new_topic=new_topic,
                turn_size=math.log(len(passages)),
                continues_turn=place > 0,
            )
            self._waiting.fromlist([*wording, *setting])
            self.rows_by_speaker[turn.speaker].append(first_row + place)
            self.snippets.append(passage)
            self.turns.append(turn)
            self.terms.append(terms)
            self.days.append(day)
            if self.vectors:
                self.vectors.add(Turn(turn.number, turn.speaker, text))
        self._follows_question = bool(wording.ends_asking)
        if self.use:
            self.use.observe(turn)

    def trait(self, name: str) -> np.ndarray:
        """One of the TRAITS, for every row."""
        self._catch_up()
        return self._traits.values[:, _TRAIT_COLUMNS[name]]

    def gains(self) -> dict[str, np.ndarray]:
        """For each signal whose weight depends on a row's traits, that weight in every row."""
        self._catch_up()
        return self._gains_by_signal

    def _catch_up(self) -> None:
        """Arithmetic is cheaper in batches, so it waits for a question."""
        if self._waiting:
            traits = np.array(self._waiting, np.float32).reshape(-1, len(TRAITS))
            self.places.extend(np.arange(len(self._traits), len(self)))
            self._traits.extend(traits)
            # In doubles: float32 sums vary with the batch, so a question would change later ones.
            exact = traits.astype(float)
            self._gains.extend(exact @ self._gain_weights[:-1] + self._gain_weights[-1])
            self._gains_by_signal = dict(zip(self._gain_columns, self._gains.values.T, strict=True))
            self._waiting = array("f")

    def _crossed_weights(self) -> tuple[dict[str, int], np.ndarray]:
        """A column for each signal that is crossed with traits. The last row is its own weight."""
        crossed = [name.split("*") for name in self.weights if "*" in name]
        columns = {signal: at for at, signal in enumerate(dict.fromkeys(s for s, _ in crossed))}
        matrix = np.zeros((len(TRAITS) + 1, len(columns)), np.float32)
        matrix[-1] = [self.weights.get(signal, 0.0) for signal in columns]
        for signal, trait in crossed:
            matrix[_TRAIT_COLUMNS[trait], columns[signal]] = self.weights[f"{signal}*{trait}"]
        return columns, matrix


def _opens_session(turn: Turn, last: Turn) -> bool:
    if turn.session != last.session:
        return True
    return bool(turn.at and last.at and abs(turn.at - last.at) > _PAUSE_BETWEEN_SESSIONS)
