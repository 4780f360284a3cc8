"""Memories as other people might write them, good and bad."""

import itertools
import os
import random
import sys

from memdash import ItemError, Snippet


class Newest:
    def __init__(self, most=50):
        self.most, self.turns = most, []

    def observe(self, turn):
        self.turns.append(turn)

    def recall(self, question):
        return self.contents()[::-1][: self.most]

    def contents(self):
        return [Snippet.of(turn) for turn in self.turns]


def returning(value):
    memory = Newest()
    memory.recall = lambda question: value
    return memory


class Chatty(Newest):
    def observe(self, turn):
        print("observing")
        super().observe(turn)


class Endless(Newest):
    def recall(self, question):
        return itertools.cycle(self.contents()[-1:])


class FailsToStart(Newest):
    def __init__(self):
        raise ConnectionError("no database")


class FailsToObserve(Newest):
    def observe(self, turn):
        raise KeyError("speaker")


class SkipsOneTurn(Newest):
    def observe(self, turn):
        if turn.number == 1:
            raise ItemError("too long")
        super().observe(turn)


class FailsLazily(Newest):
    def recall(self, question):
        yield from self.contents()[:1]
        raise ZeroDivisionError("scores")


class Exits(Newest):
    def recall(self, question):
        sys.exit("giving up")


class KillsItsProcess(Newest):
    def observe(self, turn):
        os._exit(1)


class Silent(Newest):
    def recall(self, question):
        return []


class Shuffles(Newest):
    def recall(self, question):
        return random.sample(self.contents(), len(self.turns))


class UsesSetOrder(Newest):
    def recall(self, question):
        return list(set(self.contents()))


class LearnsFromQuestions(Newest):
    def recall(self, question):
        self.turns.append(self.turns.pop(0))
        return super().recall(question)


class SharesItsStore(Newest):
    def __init__(self):
        self.most, self.turns = 50, _everyones_turns


class CitesTheFuture(Newest):
    def contents(self):
        return [Snippet(turn.line, (turn.number + 10_000,)) for turn in self.turns]


class CitesTheFirstTurn(Newest):
    def contents(self):
        return [Snippet(turn.line, (1,)) for turn in self.turns]


class CitesNothing(Newest):
    def contents(self):
        return [Snippet(turn.line, ()) for turn in self.turns]


_everyones_turns = []
