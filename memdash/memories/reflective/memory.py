"""The reflective memory: takes episodes in, and writes what it learns from them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from memdash.core import Reflector, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.ranked import RankedMemory
from memdash.memories.reflective.buffer import Episode, EpisodicBuffer
from memdash.memories.reflective.experience import Experience
from memdash.memories.reflective.outcomes import OutcomeReader, kind_of_action
from memdash.memories.reflective.recall import lesson_line, recall
from memdash.memories.reflective.revision import is_news, revises
from memdash.memories.reflective.stated import reason_in, speaks_to_user, stated_lessons
from memdash.memories.reflective.store import MOST_SOURCES, Belief, SemanticStore
from memdash.memories.salience import points
from memdash.memories.search.memory import with_aliases
from memdash.text import terms

REFLECT_EVERY = 12  # episodes
_NOVEL = 0.7
_NOVELTY_GAP = 4  # episodes between reflections, as at first everything is new
_SCHEDULE = timedelta(days=1)
_COMPARED = 5  # closest lessons that a new one may repeat or revise
_RULES_SHOWN = 20  # to a model


class ReflectiveMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self.buffer = EpisodicBuffer()
        self.store = SemanticStore(self.buffer, options.embedder)
        self._search = RankedMemory(options)
        self._reflector = options.reflector
        self._aliases = options.aliases
        self._outcomes = OutcomeReader()
        self._experience = defaultdict[str, Experience](lambda: Experience(self.store))
        self._unreviewed: list[Turn] = []
        self._previous: Turn | None = None

    def observe(self, turn: Turn) -> None:
        self._search.observe(turn)
        attempt, said = self._outcomes.read(turn), points(turn)
        episode = self.buffer.add(turn, said, attempt.result)
        self._experience[kind_of_action(attempt.turns[0])].learn(attempt)
        # One more request like the others is not a standing order.
        is_fresh = episode.routine.times == 1 or turn.feedback
        lessons = [text for text, is_firm in stated_lessons(turn) if is_firm or is_fresh]
        for text in lessons:
            self._note(turn, text, is_lesson=True)
        if not (lessons or turn.role == "tool" or speaks_to_user(turn)):
            for part in islice((part for part in said if is_news(part.text)), 1):
                self._note(turn, part.text, is_lesson=False)
        self._unreviewed.append(turn)
        is_due, self._previous = self._is_time_to_reflect(episode), turn
        if is_due:
            episodes, self._unreviewed = self._unreviewed, []
            self.buffer.forget()
            if self._reflector:
                self._ask_model(self._reflector, episodes, turn.number)

    def recall(self, question: str) -> Iterator[Snippet]:
        found = self._search.recall(question)
        return recall(with_aliases(question, self._aliases), found, self.buffer, self.store)

    def contents(self) -> list[Snippet]:
        drawn = (lesson_line(each) for each in self.store.current() if each.origin != "stated")
        held = (each for episode in self.buffer.episodes.values() for each in episode.passages)
        return [*drawn, *held]

    def retired_turns(self) -> dict[int, int]:
        """Each turn whose stated lessons were all revised, with the turn that revised the last."""
        stated = [lesson for lesson in self.store.lessons if lesson.origin == "stated"]
        standing = {lesson.sources[0] for lesson in stated if lesson.revised_at is None}
        return {
            lesson.sources[0]: lesson.revised_at
            for lesson in stated
            if lesson.revised_at and lesson.sources[0] not in standing
        }

    def _is_time_to_reflect(self, episode: Episode) -> bool:
        """On a setback, on novelty, after a day, in a new session, or else every so often."""
        turn, oldest, waiting = episode.turn, self._unreviewed[0].at, len(self._unreviewed)
        return bool(
            episode.kind == "setback"
            or (episode.novelty >= _NOVEL and waiting >= _NOVELTY_GAP)
            or (turn.at and oldest and turn.at - oldest >= _SCHEDULE)
            or (self._previous and self._previous.session != turn.session)
            or waiting >= REFLECT_EVERY
        )

    def _ask_model(self, reflector: Reflector, episodes: list[Turn], now: int) -> None:
        related = self.store.related(" ".join(turn.body for turn in episodes))
        shown = {lesson.text: lesson for lesson in islice(related, _RULES_SHOWN)}
        for lesson in reflector.reflect(episodes, list(shown)).lessons:
            if lesson.text in shown or not lesson.text.strip():
                continue
            # A model may cite turns that never were.
            cited = sorted({number for number in lesson.sources if number in self.buffer.episodes})
            sources = tuple(cited[-MOST_SOURCES:]) or (now,)
            belief = shown[lesson.text] = Belief("model", lesson.text, lesson.reason, sources)
            gist = f"{lesson.text} {lesson.reason}"
            self.store.add(belief, terms(f"{lesson.text} {gist}"), gist)
            if old := shown.pop(lesson.replaces or "", None):
                self.store.retire(old, now)

    def _note(self, turn: Turn, text: str, is_lesson: bool) -> None:
        """Writes a lesson that is said outright. Mere news is written only if it overturns one."""
        earlier = (old for old in self.store.related(text) if old.sources != (turn.number,))
        close = list(islice(earlier, _COMPARED))
        if any((old.text, old.speaker) == (text, turn.speaker) for old in close):
            return
        revised = next((old for old in close if revises(text, turn, old, is_lesson)), None)
        if revised:
            self.store.retire(revised, turn.number)
        elif not is_lesson:
            return
        belief = Belief("stated", text, reason_in(text), (turn.number,), turn.speaker)
        # A remark such as "never do that again" is about the turn before it.
        before = self._previous.text if self._previous and not turn.feedback else ""
        about = [*terms(text), *terms(turn.body), *terms(turn.speaker)]
        about += terms(before)[: max(12 - len(terms(turn.body)), 0) * 3]
        self.store.add(belief, about, turn.feedback or turn.text or text)
