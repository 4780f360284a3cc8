"""Rules learnt from repeated setbacks: formed, given more support, narrowed and reversed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from memdash.memories.reflective.outcomes import Attempt, Result
from memdash.memories.reflective.patterns import ESTABLISHED, Pattern, Tally
from memdash.memories.reflective.store import Belief, SemanticStore
from memdash.text import stem, terms, words

_CONTRADICTIONS = 2  # in a row: one may be luck


@dataclass(slots=True, eq=False)
class _Rule:
    pattern: Pattern
    belief: Belief
    reversed: bool
    against: list[Attempt] = field(default_factory=list)


class Experience:
    """What has come of one kind of action."""

    def __init__(self, store: SemanticStore) -> None:
        self._store = store
        self._tally = Tally()
        self._rules: list[_Rule] = []

    def learn(self, attempt: Attempt) -> None:
        self._tally.add(attempt)
        now = attempt.turns[-1].number
        for rule in [each for each in self._rules if each.pattern.condition <= attempt.situation]:
            if attempt.result.is_setback:
                rule.against.clear()
            elif attempt.result is Result.FINE and not rule.reversed:
                self._contradict(rule, attempt, now)
        if attempt.result.is_setback and (pattern := self._tally.explain(attempt)):
            self._write(
                pattern, now, [each for each in self._rules if pattern.renews(each.pattern)]
            )

    def _contradict(self, rule: _Rule, attempt: Attempt, now: int) -> None:
        rule.against.append(attempt)
        established = rule.pattern.times >= ESTABLISHED
        if established and len(rule.against) < _CONTRADICTIONS:
            return
        narrower = self._tally.explain(rule.pattern.support[-1])
        if narrower and not any(narrower.condition <= other.situation for other in rule.against):
            self._write(narrower, now, [rule])
        elif established:
            self._write(rule.pattern, now, [rule], rule.against)
        else:
            self._rules.remove(rule)
            self._store.retire(rule.belief, now)

    def _write(
        self, pattern: Pattern, now: int, replaced: Sequence[_Rule], against: Sequence[Attempt] = ()
    ) -> None:
        """States a pattern or, given the attempts `against` it, that it no longer holds."""
        name, shown = _name(pattern), against or pattern.support
        text = f"{name} went wrong {pattern.times} of {pattern.tries} times."
        if against:
            text = f"{name} has stopped going wrong ({len(against)} tries)."
        sources = tuple(turn.number for attempt in shown for turn in attempt.turns)
        condition = tuple(sorted(pattern.condition))
        belief = Belief("experience", text, shown[-1].report, sources, condition=condition)
        seen = {term for each in shown for term in (*each.situation, *terms(each.report))}
        gist = f"{name}. {shown[-1].turns[0].text} {shown[-1].report}"
        self._store.add(belief, [*condition * 3, *sorted(seen)], gist)
        for old in replaced:
            self._rules.remove(old)
            self._store.retire(old.belief, now)
        self._rules.append(_Rule(pattern, belief, bool(against)))


def _name(pattern: Pattern) -> str:
    """A rule's condition, spelled and ordered as in its latest episode."""
    deed = pattern.support[-1].turns[0]
    # Whole, so that a rule about HAT023 is not about “023”.
    found = {stem(part): w.lower() for w in re.findall(r"\w+", deed.body) for part in words(w)}
    found = {term: word for term, word in found.items() if term in pattern.condition}
    tools = [call.name.lower() for call in deed.calls[:1]]
    named = [*dict.fromkeys((*tools, *found.values())), *sorted(pattern.condition - found.keys())]
    return " with ".join(f"“{word}”" for word in named)
