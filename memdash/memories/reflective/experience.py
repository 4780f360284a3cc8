"""Rules learnt from repeated experience: formed, given more support, narrowed and reversed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from memdash.memories.reflective.buffer import Episode
from memdash.memories.reflective.outcomes import Result
from memdash.memories.reflective.patterns import ESTABLISHED, Attempt, Pattern, Tally
from memdash.memories.reflective.store import Belief, SemanticStore
from memdash.memories.salience import cue, plain
from memdash.text import stem, terms, words

_CONTRADICTIONS = 2  # in a row: one may be luck
_MOST_TERMS = 60
_REFERS_BACK = cue("it, that, this, they, those, he, she, no, nope")


@dataclass(slots=True, eq=False)
class _Rule:
    pattern: Pattern
    belief: Belief
    reversed: bool
    against: list[Attempt] = field(default_factory=list)

    def agrees(self, attempt: Attempt) -> bool:
        result = attempt.result
        return result.is_setback if self.pattern.setback else result is Result.SUCCESS


class Experience:
    """What has come of one kind of action."""

    def __init__(self, action: str, store: SemanticStore) -> None:
        self._action, self._store = action, store
        self._tally = Tally()
        self._rules: list[_Rule] = []

    def record(self, attempt: Attempt) -> bool:
        """Counts an attempt. True if it goes against a rule."""
        self._tally.add(attempt)
        return bool(self._contradicted(attempt))

    def review(self, attempt: Attempt, now: int) -> bool:
        """Learns from an attempt that was recorded. True if a rule explains how it ended."""
        for rule in self._contradicted(attempt):
            self._contradict(rule, attempt, now)
        for rule in self._rules:
            if rule.pattern.condition <= attempt.situation and rule.agrees(attempt):
                rule.against.clear()
        is_notable = attempt.result not in (Result.NONE, Result.ORDINARY)
        if not (is_notable and (pattern := self._tally.explain(attempt))):
            return False
        # A rule that rests mostly on the same attempts is an earlier form of this one.
        earlier = [
            rule
            for rule in self._rules
            if 2 * sum(each in pattern.support for each in rule.pattern.support)
            > len(rule.pattern.support)
            or (rule.pattern.condition == pattern.condition and rule.agrees(attempt))
        ]
        if not any(rule.pattern == pattern for rule in earlier):
            self._write(pattern, now, earlier)
        return True

    def _contradicted(self, attempt: Attempt) -> list[_Rule]:
        if attempt.result is Result.NONE:
            return []
        covering = (rule for rule in self._rules if rule.pattern.condition <= attempt.situation)
        return [rule for rule in covering if not (rule.reversed or rule.agrees(attempt))]

    def _contradict(self, rule: _Rule, attempt: Attempt, now: int) -> None:
        rule.against.append(attempt)
        established = rule.pattern.times >= ESTABLISHED
        if established and len(rule.against) < _CONTRADICTIONS:
            return
        narrower = self._tally.explain(rule.pattern.support[-1])
        if (
            narrower
            and narrower.condition > rule.pattern.condition
            and not any(narrower.condition <= other.situation for other in rule.against)
        ):
            self._write(narrower, now, [rule])
        elif established and rule.pattern.setback:
            self._write(rule.pattern, now, [rule], rule.against)
        else:
            self._rules.remove(rule)
            self._store.retire(rule.belief, now)

    def _write(
        self, pattern: Pattern, now: int, replaced: Sequence[_Rule], against: Sequence[Attempt] = ()
    ) -> None:
        """States a pattern or, given the attempts `against` it, that it no longer holds."""
        name, shown = _name(pattern, self._action), against or pattern.support
        text = f"{name} {_ending(pattern)} {pattern.times} of {pattern.tries} times."
        if against:
            text = f"{name} has stopped going wrong ({len(against)} tries)."
        sources = tuple(turn.number for attempt in shown for turn in attempt.turns)
        belief = Belief("rule", "experience", text, shown[-1].report, sources, now)
        belief.condition = tuple(sorted(pattern.condition))
        seen = {term for each in shown for term in (*each.situation, *terms(each.report))}
        gist = f"{name}. {shown[-1].turns[0].text} {shown[-1].report}"
        about = [*belief.condition * 3, *sorted(seen)]
        self._store.add(belief, about, gist, [old.belief for old in replaced])
        self._rules = [rule for rule in self._rules if rule not in replaced]
        self._rules.append(_Rule(pattern, belief, bool(against)))


def attempt_of(episode: Episode, previous: Episode | None) -> Attempt:
    """What was tried and how it went, which in plain chat may take two turns to tell."""
    told = (previous, episode) if previous and _reacts(episode, previous) else (episode,)
    situation = frozenset(terms(told[0].outcome.situation)[:_MOST_TERMS])
    turns = tuple(each.turn for each in told)
    return Attempt(turns, situation, episode.outcome.result, episode.outcome.report)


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


def _name(pattern: Pattern, action: str) -> str:
    """A rule's condition, spelled and ordered as in its latest episode."""
    deed = pattern.support[-1].turns[0]
    # Whole, so that a rule about HAT023 is not about “023”.
    found = {stem(part): w.lower() for w in re.findall(r"\w+", deed.body) for part in words(w)}
    found = {term: word for term, word in found.items() if term in pattern.condition}
    tools = [call.name.lower() for call in deed.calls[:1]]
    named = [*dict.fromkeys((*tools, *found.values())), *sorted(pattern.condition - found.keys())]
    if len(named) == 1 and action and stem(action) not in pattern.condition:
        named.insert(0, action)
    return " with ".join(f"“{word}”" for word in named)


def _ending(pattern: Pattern) -> str:
    if not pattern.setback:
        return "went well"
    failed = any(attempt.result is Result.FAILURE for attempt in pattern.support)
    return "went wrong" if failed else "ended unusually"
