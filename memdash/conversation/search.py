"""Finding turns by their words or their number, for a person who is labelling them."""

import heapq
import math
from collections import defaultdict

from memdash.conversation.model import Scenario
from memdash.core import Turn
from memdash.text import terms


class TurnIndex:
    def __init__(self, scenario: Scenario) -> None:
        self._turns = scenario.turn_by_number
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        for turn in scenario.turns:
            for term in set(terms(turn.line)):
                self._numbers[term].append(turn.number)

    def find(self, words: str, last: int, count: int) -> list[Turn]:
        """The turns up to `last` that share most rare words, in order; `#12` is turn 12."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms(words)):
            numbers = self._numbers.get(term, [])
            for number in numbers:
                scores[number] += math.log(1 + len(self._turns) / len(numbers))
        for word in words.replace(",", " ").split():
            if word[0] == "#" and word[1:10].isdecimal() and int(word[1:10]) in self._turns:
                scores[int(word[1:10])] = math.inf
        seen = (number for number in scores if number <= last)
        best = heapq.nlargest(count, seen, key=lambda number: (scores[number], number))
        return [self._turns[number] for number in sorted(best)]
