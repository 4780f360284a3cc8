"""Notes: small topic files that are written, corrected and read back, from session to session."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from memdash.core import Fact, Snippet, Turn
from memdash.extract import RuleExtractor
from memdash.extract.mood import is_question
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.options import MemoryOptions
from memdash.memories.reflective.stated import seeks_advice, stated_lessons
from memdash.memories.salience import Point, cue, plain, point
from memdash.memories.search.memory import searchable, with_aliases
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import DenseIndex, standing_out
from memdash.retrieval.passages import passages
from memdash.retrieval.ranker.question import read_question
from memdash.retrieval.ranking import best_first, scaled
from memdash.text import sentences, terms, words

NOTES_A_FILE = 12  # a full file is continued in a new one
_TITLE_WORDS = 3
_WORTH_A_NOTE = 0.2
_FILE_SHARE = 0.25  # of a file's best match, which its other notes get for being beside it
_LINK_SHARE = 0.55
_FOLLOWED = 2  # best notes whose names are looked up in turn
_RULES_FIRST = 2  # standing rules that lead when they share a word with a request
_CONTINUES = cue("it, its, it's, he, his, she, her, they, their, that, this")


@dataclass(slots=True, eq=False)
class Note:
    turn: Turn
    text: str
    said: list[Point]  # the sentences that still stand
    edges: list[Edge]
    index: int
    span: tuple[int, int] | None  # of a long turn's passage, until a correction rewrites it
    corrected_at: int | None = None  # the turn that crossed it out

    @property
    def snippet(self) -> Snippet:
        return Snippet(self.text, (self.turn.number,), span=self.span)


@dataclass(slots=True)
class TopicFile:
    topic: str
    index: int
    notes: list[Note] = field(default_factory=list)


class NotesMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self.files: list[TopicFile] = []
        self._options = options
        self._rules = RuleExtractor()
        self._ledger = Ledger(options.aliases, options.many_valued, options.struck)
        self._open: dict[str, TopicFile] = {}  # the latest part of each topic
        self._notes: list[Note] = []
        self._by_edge: dict[Edge, Note] = {}
        self._by_text: dict[str, Note] = {}
        self._index = Bm25Index()
        self._dense = DenseIndex(options.embedder) if options.embedder else None
        self._file_of = Column(np.intp)
        self._standing = Column(np.float32)
        self._kept = Column(np.float32)  # crossed-out notes too, but not those written again
        self._is_rule = Column(np.float32)
        self._speakers: set[str] = set()
        self._previous: Turn | None = None

    def observe(self, turn: Turn) -> None:
        # The rules follow every turn, so that they can stand in when a model fails.
        facts: Sequence[Fact] = self._rules.extract(turn)
        try:
            if self._options.extractor:
                facts = self._options.extractor.extract(turn)
        finally:
            self._take_note(turn, facts)
            self._previous = turn

    def recall(self, question: str) -> Iterator[Snippet]:
        question = with_aliases(question, self._options.aliases)
        asked = terms(question)
        readable = (self._kept if read_question(question).about_past else self._standing).values
        own = scaled(self._index.scores(asked) * readable)
        if self._dense:
            own = scaled((own + 0.7 * standing_out(self._dense.scores(question)) ** 2) * readable)
        matched = np.flatnonzero(own)
        best_in_file = np.zeros(len(self.files), own.dtype)
        np.maximum.at(best_in_file, self._file_of.values[matched], own[matched])
        scores = own + _FILE_SHARE * best_in_file[self._file_of.values] + self._links(own, asked)
        if seeks_advice(question):
            # Hundreds of routine notes match better than the one rule that governs them all.
            rules = list(islice(best_first(own * self._is_rule.values), _RULES_FIRST))
            scores[rules] += scores.max(initial=0)
        return (self._notes[index].snippet for index in best_first(scores * readable))

    def contents(self) -> list[Snippet]:
        return [note.snippet for file in self.files for note in file.notes]

    def retired_turns(self) -> dict[int, int]:
        """Each turn whose notes were all crossed out, with the turn that corrected it."""
        standing = {note.turn.number for note in self._notes if not note.corrected_at}
        crossed = {note.turn.number: note.corrected_at for note in self._notes if note.corrected_at}
        return {turn: at for turn, at in crossed.items() if turn not in standing}

    def _links(self, own: np.ndarray, asked: list[str]) -> np.ndarray:
        """A score for each note on the other things that the best notes name."""
        linked = np.zeros_like(own)
        for index in islice(best_first(own), _FOLLOWED):
            names = (term for name in self._names(self._notes[index]) for term in terms(name))
            scores = self._index.scores({term: 1.0 for term in names if term not in asked})
            scores[index] = 0
            linked = np.maximum(linked, _LINK_SHARE * own[index] * scaled(scores))
        return linked

    def _take_note(self, turn: Turn, facts: Sequence[Fact]) -> None:
        self._speakers.update(words(turn.speaker)[:1])
        edges = self._ledger.observe(turn, facts)
        asked = self._open_question(turn)
        least = _WORTH_A_NOTE / 2 if asked else _WORTH_A_NOTE
        for passage, own in _by_passage(turn, edges):
            text = passage.text.removeprefix(f"{turn.speaker}: ")
            said = [point(sentence) for sentence in sentences(text)]
            if own or any(part.weight >= least for part in said):
                note = Note(turn, passage.text, said, own, len(self._notes), passage.span)
                self._write(note, text, asked)
        for edge in edges:
            # A backfilled fact may be outdated on arrival, so the new one is checked too.
            for old in (*edge.closed, edge):
                if old.superseded_at and (noted := self._by_edge.get(old)):
                    self._correct(noted, old.superseded_at)

    def _open_question(self, turn: Turn) -> str:
        """The question that this turn answers, if any, so that a bare reply can be found by it."""
        previous = self._previous
        if previous and previous.speaker != turn.speaker and previous.session == turn.session:
            last = previous.text[-300:].rsplit(". ", 1)[-1]
            return last if is_question(last) else ""
        return ""

    def _write(self, note: Note, text: str, asked: str) -> None:
        turn, file = note.turn, self._file_for(note)
        if repeated := self._by_text.get(note.text):
            self.files[self._file_of.values[repeated.index]].notes.remove(repeated)
            self._standing.values[repeated.index] = self._kept.values[repeated.index] = 0
            for edge in repeated.edges:
                del self._by_edge[edge]
        file.notes.append(note)
        self._notes.append(note)
        self._by_text[note.text] = note
        self._by_edge.update(dict.fromkeys(note.edges, note))
        own = terms(searchable(Turn(turn.number, turn.speaker, text, turn.at)))
        subjects = " ".join(edge.subject for edge in note.edges)
        around = dict.fromkeys(terms(f"{file.topic} {subjects} {asked}"))
        self._index.add([*own, *(term for term in around if term not in own)])
        if self._dense:
            self._dense.add(note.text)
        self._file_of.append(file.index)
        self._standing.append(1)
        self._kept.append(1)
        stated = stated_lessons(replace(turn, text=text))
        self._is_rule.append(any(each.is_firm and each.text in text for each in stated))

    def _correct(self, note: Note, now: int) -> None:
        """Takes out the sentences that no longer hold, or crosses the note out if that is all."""
        standing = {edge.sentence for edge in note.edges if not edge.closed_by}
        outdated = {edge.sentence for edge in note.edges if edge.closed_by} - standing
        if note.corrected_at or not outdated:
            return
        wrong = [
            part
            for part in note.said
            if any(sentence in part.text or part.text in sentence for sentence in outdated)
        ]
        left = [part for part in note.said if part not in wrong]
        if not standing and all(part.weight < 2 * _WORTH_A_NOTE for part in left):
            note.corrected_at = now
            self._standing.values[note.index] = 0
        elif left:
            note.said, note.span = left, None
            for part in wrong:
                note.text = note.text.replace(f" {part.text}", "", 1)

    def _file_for(self, note: Note) -> TopicFile:
        topic = self._topic(note)
        key = "".join(words(topic))
        file = self._open.get(key)
        if file is None or len(file.notes) >= NOTES_A_FILE:
            file = self._open[key] = TopicFile(file.topic if file else topic, len(self.files))
            self.files.append(file)
        return file

    def _topic(self, note: Note) -> str:
        """A note's topic: a name that has a file, the topic in hand, any name, or its speaker."""
        names = self._names(note)
        if filed := next((name for name in names if "".join(words(name)) in self._open), None):
            return filed
        before = self._notes[-1] if self._notes else None
        opening = plain(note.said[0].text) if note.said else ""
        if before and before.turn in (self._previous, note.turn) and _CONTINUES.match(opening):
            return self.files[self._file_of.values[before.index]].topic
        return next(
            (name for name in names if len(name.split()) <= _TITLE_WORDS), note.turn.speaker
        )

    def _names(self, note: Note) -> list[str]:
        """What a note is about, subjects first. Figures and speakers are not topics."""
        found = (
            *(edge.subject for edge in note.edges),
            *(name for part in note.said for name in part.names),
        )
        return [
            name
            for name in dict.fromkeys(found)
            if name[:1].isalpha() and not self._is_speaker(name)
        ]

    def _is_speaker(self, name: str) -> bool:
        first = "".join(words(name)[:1])
        return first in self._speakers and len(words(name)) == 1


def _by_passage(turn: Turn, edges: Sequence[Edge]) -> list[tuple[Snippet, list[Edge]]]:
    """Each passage of a turn, with the edges of the facts that it states."""
    shared: list[tuple[Snippet, list[Edge]]] = [(each, []) for each in passages(turn)]
    starts = [each.span[0] if each.span else 0 for each, _ in shared]
    for edge in edges:
        at = edge.span[0] if edge.span else turn.text.find(edge.object)
        shared[max(bisect_right(starts, at) - 1, 0)][1].append(edge)
    return shared
