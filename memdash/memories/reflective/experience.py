"""Rules learnt from repeated experience: formed, given more support, narrowed and reversed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from memdash.english.calendar import WEEKDAYS
from memdash.memories.reflective.buffer import Episode
from memdash.memories.reflective.outcomes import Result, kind_of_action
from memdash.memories.reflective.patterns import ESTABLISHED, Attempt, Pattern, Tally
from memdash.memories.reflective.store import Belief
from memdash.memories.salience import cue, plain
from memdash.text import stem, terms, words

_MOST_SUPPORT = 6  # episodes that a rule keeps; the rest only count
_CONTRADICTIONS = 2  # in a row: one may be luck
_MOST_TERMS = 60
_REFERS_BACK = cue("it, that, this, they, those, he, she, no, nope")
_WEEKDAY = cue(",".join(WEEKDAYS))

# Takes a new rule with its strength, search terms and gist, and the rules that it replaces.
Write = Callable[[Belief, float, Sequence[str], str, Sequence[Belief]], None]


@dataclass(slots=True, eq=False)
class _Rule:
    pattern: Pattern
    belief: Belief
    reversed: bool = False
    against: list[Attempt] = field(default_factory=list)


class Experience:
    def __init__(self, write: Write, retire: Callable[[Belief, int], None]) -> None:
        self._write, self._retire = write, retire
        self._tally = Tally()
        self._rules: dict[str, list[_Rule]] = {}  # by the first term of the condition
        self._unreviewed: list[Attempt] = []
        self._previous: Episode | None = None
        self._has_outcome_fields = False

    def record(self, episode: Episode) -> bool:
        """Count an episode. True if it goes against a rule."""
        previous, self._previous = self._previous, episode
        self._has_outcome_fields |= bool(episode.turn.outcome)
        if episode.outcome.result is Result.NONE and self._has_outcome_fields:
            return False  # talk about the work is not a try at it
        reacts = previous is not None and _reacts(episode, previous)
        attempt = _attempt((previous, episode) if previous and reacts else (episode,))
        self._tally.add(attempt)
        if attempt.result is Result.NONE:
            return False
        self._unreviewed.append(attempt)
        return any(not r.reversed and not _agrees(attempt, r) for r in self._covering(attempt))

    def review(self, now: int) -> list[Attempt]:
        """Learn from the attempts since the last review. Returns the failures left unexplained."""
        attempts, self._unreviewed = self._unreviewed, []
        unexplained = []
        for attempt in attempts:
            for rule in self._covering(attempt):
                if not rule.reversed and not _agrees(attempt, rule):
                    self._contradict(rule, attempt, now)
            if attempt.result is not Result.ORDINARY:
                explained = self._generalise(attempt, now)
                if not explained and attempt.result is Result.FAILURE:
                    unexplained.append(attempt)
        return unexplained

    def _covering(self, attempt: Attempt) -> list[_Rule]:
        return [
            rule
            for term in sorted(attempt.situation)
            for rule in self._rules.get(term, ())
            if rule.pattern.covers(attempt)
        ]

    def _generalise(self, attempt: Attempt, now: int) -> bool:
        known = [rule for rule in self._covering(attempt) if _agrees(attempt, rule)]
        pattern = self._tally.explain(attempt)
        if pattern is None:
            # Support from beyond the tally's reach still stands.
            standing = [rule for rule in known if not rule.reversed]
            for rule in standing:
                rule.against.clear()
            return bool(standing)
        support = {each.number for each in pattern.support}
        covered = [
            rule
            for rule in dict.fromkeys(
                r for a in pattern.support[-_MOST_SUPPORT:] for r in self._covering(a)
            )
            if rule.pattern.setback == pattern.setback
            and 2 * sum(each.number in support for each in rule.pattern.support)
            > len(rule.pattern.support)
        ]
        if not any(rule.pattern == pattern for rule in covered):
            self._state(pattern, now, covered)
        return True

    def _contradict(self, rule: _Rule, attempt: Attempt, now: int) -> None:
        rule.against.append(attempt)
        established = len(rule.pattern.support) >= ESTABLISHED
        if established and len(rule.against) < _CONTRADICTIONS:
            return
        narrower = self._tally.explain(rule.pattern.support[-1])
        if (
            narrower
            and narrower.condition > rule.pattern.condition
            and not any(narrower.covers(other) for other in rule.against)
        ):
            self._state(narrower, now, [rule])
        elif established and rule.pattern.setback:
            self._reverse(rule, now)
        else:
            self._remove([rule])
            self._retire(rule.belief, now)

    def _state(self, pattern: Pattern, now: int, replaced: Sequence[_Rule]) -> None:
        count = pattern.times
        text = f"{_name(pattern)} {_ending(pattern)} {count} of {pattern.tries} times."
        strength = (1.0 if count >= ESTABLISHED else 0.75) * (1 if pattern.setback else 0.8)
        self._file(pattern, text, pattern.support, strength, now, replaced)

    def _reverse(self, rule: _Rule, now: int) -> None:
        pattern = rule.pattern
        text = f"{_name(pattern)} has stopped going wrong ({len(rule.against)} tries)."
        self._file(pattern, text, rule.against, 0.9, now, [rule]).reversed = True

    def _file(
        self,
        pattern: Pattern,
        text: str,
        support: Sequence[Attempt],
        strength: float,
        now: int,
        replaced: Sequence[_Rule],
    ) -> _Rule:
        shown = support[-_MOST_SUPPORT:]
        sources = tuple(turn.number for attempt in shown for turn in attempt.turns)
        rule = _Rule(pattern, Belief("rule", "experience", text, shown[-1].report, sources, now))
        rule.belief.condition = tuple(sorted(pattern.condition))
        seen = Counter(term for each in shown for term in each.situation | each.report_terms)
        # Logged actions are worded alike, so a word in few of them is incidental. Chat varies.
        least = len(shown) / 2 if shown[-1].action else 0
        typical = sorted(term for term, count in seen.items() if count > least)
        about = [*rule.belief.condition * 3, *typical]
        gist = f"{_name(pattern)}. {shown[-1].turns[0].text} {shown[-1].report}"
        self._remove(replaced)
        self._write(rule.belief, strength, about, gist, [old.belief for old in replaced])
        self._rules.setdefault(min(pattern.condition), []).append(rule)
        return rule

    def _remove(self, rules: Iterable[_Rule]) -> None:
        for rule in rules:
            self._rules[min(rule.pattern.condition)].remove(rule)


def _agrees(attempt: Attempt, rule: _Rule) -> bool:
    if rule.pattern.setback:
        again = attempt.result is Result.ORDINARY and attempt.reads_like(rule.pattern.support[-1])
        return attempt.result.is_setback or again
    return attempt.result is Result.SUCCESS


def _reacts(episode: Episode, previous: Episode) -> bool:
    """Whether a turn only reports how the one before it went."""
    turn, outcome = episode.turn, episode.outcome
    if outcome.result is Result.NONE or turn.action or turn.outcome:
        return False
    if previous.outcome.result.is_setback or turn.session != previous.turn.session:
        return False
    if previous.outcome.result is not Result.NONE and not outcome.result.is_setback:
        return False
    if turn.role == "tool":
        return previous.turn.role != "tool"
    return len(terms(outcome.situation)) < 3 or bool(_REFERS_BACK.match(plain(turn.text)))


def _attempt(episodes: Sequence[Episode]) -> Attempt:
    first, outcome = episodes[0], episodes[-1].outcome
    found = terms(first.outcome.situation)[:_MOST_TERMS]
    if first.turn.at and first.turn.action and not _WEEKDAY.search(plain(first.turn.body)):
        found += terms(WEEKDAYS[first.turn.at.weekday()])
    return Attempt(
        tuple(episode.turn for episode in episodes),
        kind_of_action(first.turn),
        frozenset(found),
        outcome.result,
        outcome.report,
        frozenset(terms(outcome.report)),
    )


def _name(pattern: Pattern) -> str:
    """A rule's condition, spelled and ordered as in its latest episode."""
    deed = pattern.support[-1].turns[0]
    spoken = [*re.findall(r"\w+", deed.body), *WEEKDAYS]
    # Whole, so that a rule about HAT023 is not about “023”.
    found = {stem(part): word.lower() for word in spoken for part in words(word)}
    found = {term: word for term, word in found.items() if term in pattern.condition}
    tools = [call.name.lower() for call in deed.calls[:1]]
    named = [*dict.fromkeys((*tools, *found.values())), *sorted(pattern.condition - found.keys())]
    if len(named) == 1 and pattern.action and stem(pattern.action) not in pattern.condition:
        named.insert(0, pattern.action)
    return " with ".join(f"“{word}”" for word in named)


def _ending(pattern: Pattern) -> str:
    if not pattern.setback:
        return "went well"
    failed = any(attempt.result is Result.FAILURE for attempt in pattern.support)
    return "went wrong" if failed else "ended unusually"
