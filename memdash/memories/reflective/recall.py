"""Orders lessons and episodes together for a question."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from memdash.core import Snippet
from memdash.memories.reflective.buffer import EpisodicBuffer
from memdash.memories.reflective.stated import seeks_advice
from memdash.memories.reflective.store import Belief, SemanticStore
from memdash.text import terms

_PEEK = 6  # best passages looked at to tell whether a question is about routine work
_DEPTH = 100  # best passages searched for those that are no routine
_RARE = 2  # episodes; a term this rare picks out one client, ticket or place


def recall(
    question: str, found: Iterable[Snippet], buffer: EpisodicBuffer, store: SemanticStore
) -> Iterator[Snippet]:
    """Lessons lead when advice is sought or the best matches are routine; else episodes do.

    `found` is a search's ranking of every passage seen, forgotten or not.
    """
    held = (each for each in found if each.sources[0] in buffer.episodes)
    best = list(islice(held, _DEPTH))
    routine = [buffer.episodes[each.sources[0]].routine.is_settled for each in best]
    if seeks_advice(question) or 2 * sum(routine[:_PEEK]) >= len(routine[:_PEEK]):
        rare = {term for term in terms(question) if 0 < buffer.frequency[term] <= _RARE}
        named = [each for each in best[:1] if routine[0] and rare.intersection(terms(each.text))]
        # Amid routine, whatever was said only once may be a lesson that no cue caught.
        asides = {each.turn.number: each.passages[0] for each in buffer.asides()}
        remarks = (
            [each]
            for each, is_routine in zip(best, routine, strict=True)
            if each.sources[0] in asides or not (asides or is_routine)
        )
        lessons = (_lines(each, buffer) for each in store.ranked(question))
        in_turn = chain.from_iterable(zip_longest(lessons, remarks, fillvalue=[]))
        best = [*named, *chain.from_iterable(in_turn), *asides.values(), *best]
    given = set()
    for line in chain(best, held):
        if (line.sources, line.span) not in given:
            given.add((line.sources, line.span))
            yield line


def lesson_line(lesson: Belief) -> Snippet:
    reason = f" Reason: {lesson.reason}" if lesson.origin == "model" and lesson.reason else ""
    return Snippet(f"Lesson: {lesson.text}{reason}", lesson.sources)


def _lines(lesson: Belief, buffer: EpisodicBuffer) -> list[Snippet]:
    """The passage that states a lesson; or a drawn lesson, and then its episodes, newest first."""
    episodes = [buffer.episodes[n] for n in lesson.sources if n in buffer.episodes]
    if lesson.origin != "stated":
        return [lesson_line(lesson), *(each.passages[0] for each in reversed(episodes))]
    stated = episodes[0].passages
    return [next((each for each in stated if lesson.text in each.text), stated[0])]
