"""The reflective memory: takes episodes in, decides when to reflect, and writes what it learns."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from memdash.core import Reflector, Snippet, Turn
from memdash.extract.statements import gives_advice
from memdash.memories.options import MemoryOptions
from memdash.memories.ranked import RankedMemory
from memdash.memories.reflective.buffer import Episode, EpisodicBuffer
from memdash.memories.reflective.experience import Experience, attempt_of
from memdash.memories.reflective.outcomes import OutcomeReader, Result, kind_of_action
from memdash.memories.reflective.patterns import Attempt
from memdash.memories.reflective.recall import lesson_line, recall
from memdash.memories.reflective.revision import is_news, repeats, revises
from memdash.memories.reflective.stated import Statement, speaks_to_user, stated_lessons
from memdash.memories.reflective.store import MOST_SOURCES, Belief, SemanticStore
from memdash.memories.salience import Point, points
from memdash.memories.search.memory import with_aliases
from memdash.text import terms

REFLECT_EVERY = 12  # episodes
_NOVEL = 0.7
_NOVELTY_GAP = 4  # episodes between reflections, as at first everything is new
_SCHEDULE = timedelta(days=1)
_FACT_WEIGHT = 0.4
_COMPARED = 5  # closest lessons that a new one may repeat or revise
_RULES_SHOWN = 20  # to a model


@dataclass(frozen=True, slots=True)
class Gap:
    text: str
    failure: int | None = None  # the turn that it asks about, which a later rule may explain


@dataclass(frozen=True, slots=True)
class Review:
    """One reflection: why it ran, and what came of the episodes since the last."""

    turn: int
    trigger: str  # "failure", "novelty", "schedule" or "count"
    episodes: int
    lessons: tuple[str, ...]
    gaps: tuple[Gap, ...]


class ReflectiveMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self.buffer = EpisodicBuffer()
        self.store = SemanticStore(self.buffer, options.embedder)
        self.reviews: list[Review] = []
        self._search = RankedMemory(options)
        self._reflector = options.reflector
        self._aliases = options.aliases
        self._outcomes = OutcomeReader()
        self._experience: dict[str, Experience] = {}  # by the kind of action
        self._pending: list[tuple[Experience, Attempt]] = []  # one for each unreviewed episode
        self._reviewed_lessons = 0
        self._previous: Episode | None = None

    def observe(self, turn: Turn) -> None:
        self._search.observe(turn)
        said = points(turn)
        episode = self.buffer.add(turn, said, self._outcomes.read(turn))
        # One more request like the others is not a standing order.
        is_fresh = episode.routine.times == 1 or turn.feedback
        statements = [each for each in stated_lessons(turn) if each.is_firm or is_fresh]
        for statement in statements:
            self._note_lesson(turn, statement.text, statement)
        if not statements:
            news = next((part.text for part in said if is_news(part.text)), None)
            if news and not (turn.role == "tool" or speaks_to_user(turn)):
                self._note_lesson(turn, news, None)
            self._note_fact(episode, said)
        attempt = attempt_of(episode, self._previous)
        action = kind_of_action(attempt.turns[0])
        experience = self._experience.setdefault(action, Experience(action, self.store))
        self._pending.append((experience, attempt))
        trigger = self._trigger(episode, surprising=experience.record(attempt))
        self._previous = episode
        if trigger:
            self._reflect(trigger, turn.number)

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

    def open_gaps(self) -> list[tuple[int, str]]:
        """What reflection could not explain, and when, less the failures that a rule now covers."""
        drawn = (lesson for lesson in self.store.lessons if lesson.origin != "stated")
        explained = {number for lesson in drawn for number in lesson.sources}
        gaps = ((review.turn, gap) for review in self.reviews for gap in review.gaps)
        return [(turn, gap.text) for turn, gap in gaps if gap.failure not in explained]

    def _trigger(self, episode: Episode, surprising: bool) -> str | None:
        turn, previous = episode.turn, self._previous
        if episode.outcome.result is Result.FAILURE:
            return "failure"
        novel = episode.novelty >= _NOVEL and len(self._pending) >= _NOVELTY_GAP
        if surprising or novel or episode.outcome.result is Result.UNUSUAL:
            return "novelty"
        oldest = self._pending[0][1].turns[-1].at
        waited = turn.at and oldest and turn.at - oldest >= _SCHEDULE
        if waited or (previous and previous.turn.session != turn.session):
            return "schedule"
        return "count" if len(self._pending) >= REFLECT_EVERY else None

    def _reflect(self, trigger: str, now: int) -> None:
        pending, self._pending = self._pending, []
        episodes = [attempt.turns[-1] for _, attempt in pending]
        gaps = [
            Gap(f"Nothing explains this yet: {turn.line}", turn.number)
            for turn, (experience, attempt) in zip(episodes, pending, strict=True)
            if not experience.review(attempt, now) and attempt.result is Result.FAILURE
        ]
        try:
            if self._reflector:
                gaps += map(Gap, self._ask_model(self._reflector, episodes, now))
        finally:
            # What the rules learnt stands even if the model failed.
            new = self.store.lessons[self._reviewed_lessons :]
            self._reviewed_lessons = len(self.store.lessons)
            gaps += [
                Gap(f"No reason was given for: {each.text}") for each in new if not each.reason
            ]
            learnt = tuple(lesson.text for lesson in new)
            self.reviews.append(Review(now, trigger, len(episodes), learnt, tuple(gaps)))
            self.buffer.forget(now)

    def _ask_model(self, reflector: Reflector, episodes: list[Turn], now: int) -> tuple[str, ...]:
        related = self.store.related(" ".join(turn.body for turn in episodes))
        shown = {lesson.text: lesson for lesson in islice(related, _RULES_SHOWN)}
        reflection = reflector.reflect(episodes, list(shown))
        for lesson in reflection.lessons:
            if lesson.text in shown or not lesson.text.strip():
                continue
            old = shown.pop(lesson.replaces or "", None)
            # A model may cite turns that never were.
            cited = sorted({number for number in lesson.sources if number in self.buffer.episodes})
            sources = tuple(cited[-MOST_SOURCES:]) or (now,)
            belief = Belief("rule", "model", lesson.text, lesson.reason, sources, now)
            gist = f"{lesson.text} {lesson.reason}"
            self.store.add(belief, terms(f"{lesson.text} {gist}"), gist, [old] if old else [])
            shown[lesson.text] = belief
        return reflection.gaps

    def _note_lesson(self, turn: Turn, text: str, statement: Statement | None) -> None:
        """Writes a lesson that is said outright. With no `statement`, only if it overturns one."""
        earlier = (old for old in self.store.related(text) if old.written_at != turn.number)
        close = list(islice(earlier, _COMPARED))
        if same := next((old for old in close if repeats(text, turn.speaker, old)), None):
            if len(same.sources) < MOST_SOURCES:
                same.sources += (turn.number,)
                self.buffer.keep([turn.number])
            return
        revised = [old for old in close if revises(text, turn, old, bool(statement))][:1]
        if not (statement or revised):
            return
        kind, reason = (statement.kind, statement.reason) if statement else (revised[0].kind, "")
        belief = Belief(kind, "stated", text, reason, (turn.number,), turn.number, turn.speaker)
        # A remark such as "never do that again" is about the turn before it.
        before = self._previous.turn.text if self._previous and not turn.feedback else ""
        about = [*terms(text), *terms(turn.body), *terms(turn.speaker)]
        about += terms(before)[: max(12 - len(terms(turn.body)), 0) * 3]
        self.store.add(belief, about, turn.feedback or turn.text or text, revised)

    def _note_fact(self, episode: Episode, said: list[Point]) -> None:
        """Stores the turn's best statement about something named, unless it logs routine work."""
        turn = episode.turn
        is_routine = episode.kind == "routine" and not episode.novelty
        if turn.action or turn.outcome or is_routine or gives_advice(turn):
            return
        best = max((part for part in said if part.names), key=lambda p: p.weight, default=None)
        if best and best.weight >= _FACT_WEIGHT:
            reason, at = f"{turn.speaker} said so.", turn.number
            self.store.facts.append(Belief("fact", "stated", best.text, reason, (at,), at))
            self.buffer.keep([at])
