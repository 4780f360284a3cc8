"""The kinds of value that a question calls for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memdash.reader.english import any_of
from memdash.reader.options import NAMES, QUANTITIES, WORDY


class Want(NamedTuple):
    suits: frozenset[str] = frozenset()  # empty when the question does not say
    may_suit: frozenset[str] = frozenset()

    @property
    def person(self) -> bool:
        return "person" in self.suits


def _rule(cues: str, suits: Iterable[str], may: Iterable[str]) -> tuple[re.Pattern[str], Want]:
    plurals_too = ",".join(f"{cue}s?" for cue in cues.split(","))
    return any_of(plurals_too), Want(frozenset(suits), frozenset(may))


_BY_OPENING = (
    _rule("who, whom, whose", ("person", "name", "organisation"), WORDY),
    _rule("when, how (?:late|early|soon)", ("date", "time"), ("duration", "phrase", "number")),
    _rule("where", ("place", "name", "organisation", "identifier"), (*WORDY, "number")),
    _rule("why", ("phrase",), NAMES),
    _rule("how long", ("duration",), ("number", "date", "phrase")),
    _rule("how (?:often|far)", ("duration", "number"), (*WORDY, "date", "version")),
    _rule("how many", ("number", "duration"), ("share",)),
    _rule("how (?:much|big|large|high|old|heavy|small|tall|fast|wide|hot|cold)", QUANTITIES, ()),
    _rule("how (?!do|did|is|are|was|were|can|should|will|would)[a-z]+", QUANTITIES, WORDY),
)
_BY_HEAD = (
    _rule("time, hour", ("time", "duration"), ("date", "number", "phrase")),
    _rule(
        "date, day, weekday, month, year, deadline, birthday, morning, evening, night",
        ("date",),
        ("time", "number"),
    ),
    _rule("price, cost, fee, salary, rent, fare, charge", ("money",), QUANTITIES),
    _rule("percentage, share, fraction, discount", ("share",), QUANTITIES),
    _rule("version", ("version", "number", "identifier"), ()),
    _rule(
        """rate, limit, size, amount, count, threshold, timeout, temperature, dose, total, cap,
        capacity, score, weight, length, age, duration, period, quota, budget, deposit, height,
        width, speed, distance, maximum, minimum, interval""",
        QUANTITIES,
        ("identifier",),
    ),
    _rule("number, id, code, reference, ticket", ("number", "identifier"), ("phrase", "name")),
    _rule("reason", ("phrase",), NAMES),
    _rule(
        "person, people, colleague, engineer, manager, doctor, friend, teacher, contact",
        ("person", "name"),
        ("phrase",),
    ),
    _rule(
        """team, compan(?:y|ie), vendor, supplier, customer, client, firm, agenc(?:y|ie), bank,
        organi[sz]ation, institution, provider, contractor, carrier, shop, school, sponsor, factory,
        manufacturer, business, charity, body, lab, studio, insurer, lender, publisher""",
        ("organisation", "name"),
        ("person", "place", "phrase"),
    ),
    _rule(
        "cit(?:y|ie), town, village, countr(?:y|ie), language",
        ("name",),
        ("person", "place", "phrase"),
    ),
    _rule(
        "room, street, building, venue, address, place, site, office, location, restaurant, hotel",
        ("place", "name", "organisation"),
        (*WORDY, "number"),
    ),
    _rule(
        """service, tool, librar(?:y|ie), database, server, machine, app, component, module, model,
        dataset, flag, branch, file, table, job, script, bucket, system, framework, platform""",
        ("identifier", "name"),
        WORDY,
    ),
)


def want(question: str, head: str) -> Want:
    """`question` starts at its question word; `head` is the noun in "Which team ...?"."""
    for cue, wanted in _BY_OPENING:
        if cue.match(question):
            return wanted
    return next((wanted for cue, wanted in _BY_HEAD if cue.fullmatch(head)), Want())
