"""The kinds of value that a question calls for."""

from typing import NamedTuple

from memdash.reader.english import any_of
from memdash.reader.options import NAMES, QUANTITIES, WORDY


class Want(NamedTuple):
    suits: frozenset[str]  # empty when the question does not say
    may_suit: frozenset[str]


# By its opening, or the noun in "Which team ...?": the kinds that suit, and those that may.
_WANTS = {
    "who, whom, whose": ({"person", "name", "body"}, WORDY),
    "when, how (?:late|early|soon)": ({"date", "time"}, {"duration", "phrase", "number"}),
    "where": ({"body", "name", "identifier"}, {*WORDY, "number"}),
    "why, reason": ({"phrase"}, NAMES),
    "how long": ({"duration"}, {"number", "date", "phrase"}),
    "how (?:often|far)": ({"duration", "number"}, {*WORDY, "date"}),
    "how many": ({"number", "duration"}, {"share"}),
    "how (?:much|big|large|high|old|heavy|small|tall|fast|wide|hot|cold)": (QUANTITIES, set()),
    "how (?!do|did|is|are|was|were|can|should|will|would)[a-z]+": (QUANTITIES, WORDY),
    "time, hour": ({"time", "duration"}, {"date", "number", "phrase"}),
    "date, day, weekday, month, year, deadline, birthday, night": ({"date"}, {"time", "number"}),
    "price, cost, fee, salary, rent, fare, charge": ({"money"}, QUANTITIES),
    "percentage, share, fraction, discount": ({"share"}, QUANTITIES),
    """rate, limit, size, amount, count, threshold, timeout, temperature, dose, total, cap,
    capacity, score, weight, length, age, duration, period, quota, budget, deposit, height,
    width, speed, distance, maximum, minimum, interval""": (QUANTITIES, {"identifier"}),
    "number, id, code, reference, ticket, version": ({"number", "identifier"}, {"phrase", "name"}),
    "person, people, colleague, engineer, manager, doctor": ({"person", "name"}, {"phrase"}),
    """team, compan(?:y|ie), vendor, supplier, customer, client, firm, agenc(?:y|ie), bank, body,
    organi[sz]ation, institution, provider, contractor, carrier, shop, school, sponsor, factory,
    manufacturer, business, lab, studio, insurer""": ({"body", "name"}, {"person", "phrase"}),
    """room, street, building, venue, address, place, site, office, location, restaurant,
    hotel""": ({"body", "name"}, {*WORDY, "number"}),
    "cit(?:y|ie), town, countr(?:y|ie), language": (
        {"name"},
        {"person", "body", "phrase"},
    ),
    """service, tool, librar(?:y|ie), database, server, machine, app, component, module, model,
    dataset, flag, branch, file, table, job, bucket, system""": ({"identifier", "name"}, WORDY),
}
_CUES = [(any_of(cues.replace(",", "s?,") + "s?"), kinds) for cues, kinds in _WANTS.items()]


def want(opening: str) -> Want:
    suits, may_suit = next((kinds for cue, kinds in _CUES if cue.match(opening)), ((), ()))
    return Want(frozenset(suits), frozenset(may_suit))
