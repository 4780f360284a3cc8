"""Ranks lessons and episodes together for a question."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from memdash.core import Snippet, Turn
from memdash.memories.reflective.buffer import Episode, EpisodicBuffer
from memdash.memories.reflective.stated import seeks_advice
from memdash.memories.reflective.store import Belief, SemanticStore
from memdash.retrieval.passages import Span
from memdash.retrieval.ranking import best_first
from memdash.text import terms

_PEEK = 6  # best episodes looked at to tell whether a question is about routine work
_RARE = 3  # episodes; a term this rare picks out one client, ticket or place
_SINGLED_OUT = 0.5
_ASSOCIATED = 0.35


def recall(question: str, buffer: EpisodicBuffer, store: SemanticStore) -> Iterator[Snippet]:
    """Lessons lead when advice is sought or the best matches are routine; else episodes do."""
    passage_scores = buffer.passage_scores(question)
    matches = buffer.matches(passage_scores)
    best = [buffer.at(index) for index in islice(best_first(matches), _PEEK)]
    advice = seeks_advice(question) or 2 * sum(map(buffer.is_routine, best)) >= len(best)
    asked = _with_associations(question, best[:2], buffer) if advice else _weights(question)
    lessons = store.scores(question, asked, 0.4 if advice else 0.05) * (1.6 if advice else 0.6)
    rank = 2 if advice else _PEEK - 1
    crowd = float(matches[best[rank].index]) if len(best) > rank else 0.0
    episodes = buffer.weigh(matches, crowd, advice)
    if best and buffer.is_routine(best[0]) and crowd < _SINGLED_OUT:
        episodes[best[0].index] = np.inf  # the question is about this very episode

    given: set[tuple[int, Span | None]] = set()
    for _, is_episode, index in heapq.merge(_ranked(lessons, False), _ranked(episodes, True)):
        lesson = None if is_episode else store.lessons[index]
        if lesson is None:
            numbers: tuple[int, ...] = (buffer.at(index).turn.number,)
        elif lesson.origin == "stated":
            numbers = lesson.sources[:1]  # any others repeat it
        else:
            yield lesson_line(lesson)
            numbers = lesson.sources[::-1]
        for episode in filter(None, map(buffer.episodes.get, numbers)):
            for line in _lines(episode, lesson, buffer, passage_scores):
                if (episode.turn.number, line.span) not in given:
                    given.add((episode.turn.number, line.span))
                    yield line


def lesson_line(lesson: Belief) -> Snippet:
    reason = f" Reason: {lesson.reason}" if lesson.origin == "model" and lesson.reason else ""
    return Snippet(f"Lesson: {lesson.text}{reason}", lesson.sources)


def _lines(
    episode: Episode, lesson: Belief | None, buffer: EpisodicBuffer, passage_scores: np.ndarray
) -> list[Snippet]:
    """A short episode whole; of a long one, the passage with the lesson or else the best ones."""
    if len(episode.passages) == 1:
        return [Snippet.of(_trimmed(episode.turn, lesson))] if lesson else episode.passages
    stating = [each for each in episode.passages if lesson and lesson.text in each.text]
    return stating or buffer.best_passages(episode, passage_scores)


def _trimmed(turn: Turn, lesson: Belief) -> Turn:
    """A lesson's episode without the fields that would only crowd out others."""
    if turn.thought and lesson.text not in turn.thought:
        turn = replace(turn, thought=None)
    if turn.action and turn.text and lesson.origin == "stated":
        turn = replace(turn, action=None)
    return turn


def _ranked(scores: np.ndarray, is_episode: bool) -> Iterator[tuple[float, bool, int]]:
    return ((-float(scores[index]), is_episode, index) for index in best_first(scores))


def _weights(question: str) -> dict[str, float]:
    return dict.fromkeys(terms(question), 1.0)


def _with_associations(
    question: str, best: list[Episode], buffer: EpisodicBuffer
) -> dict[str, float]:
    """The question's terms, and those said of a rare name in it, which may find its lesson."""
    asked = _weights(question)
    rare = {term for term in asked if buffer.frequency(term) <= _RARE}
    for episode in best:
        found = terms(episode.turn.text)
        if rare.intersection(found):
            asked = dict.fromkeys(found, _ASSOCIATED) | asked
    return asked
