"""A triple must account for its clause. What it leaves out may be the point of the sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.phrases import CATEGORIES
from memdash.extract.tokens import Phrase, Token, tags_of
from memdash.extract.values import DATE, TIME, kind_of
from memdash.text import stem, words

_COMPLEMENT = re.compile(r"(?:p[dm]?[wNn]{1,4}|dw)(?:(?<=pw)[dm]?w{1,2})?")
_COMPLETES_AN_AMOUNT = frozenset("of per a an each every to towards for on".split())
_PLACES_AN_AMOUNT = frozenset("from in above below behind".split())
_COMPLETES_A_NOUN = frozenset("of for on about with at in from to".split())
_SAY_NOTHING_MORE = CATEGORIES | frozenset(
    "one new current own back forward aside next week month day".split()
)


def made_whole(triple: Triple, clause: Clause, others: Sequence[Triple]) -> Triple | None:
    """The triple with its object's complement ("£40 a day"), or None if it drops too much.

    `others` are the triples that the clause has given already.
    """
    said = {*_stems(triple.subject.text), *_stems(triple.predicate), *_stems(triple.object.text)}
    if _has_a_lost_qualifier(clause.subject, said):
        return None
    last = triple.object.text.split()[-1]
    places = [index for index, token in enumerate(clause.rest) if token.text.endswith(last)]
    if not places:
        # The object is the clause's subject, as in "Ana is the lead", or a pronoun.
        is_inverted = (
            any(token.text == last for token in clause.subject) and not triple.subject.named
        )
        return None if is_inverted and _has_a_lost_qualifier(clause.rest, said) else triple
    before, after = clause.rest[: places[0]], clause.rest[places[0] + 1 :]
    if _skips_something(triple, before, said, others):
        return None
    while after and (after[0].low in CATEGORIES or after[0].tag == "s"):
        after = after[1:]
    if after and after[0].tag in "dm" and last.endswith("ing") and triple.object.named:
        return None  # "Marlin overrunning its slot" is a clause
    is_a_rate = after and after[0].low in ("a", "per") and kind_of(triple.object.text) == "amount"
    if not (is_a_rate or any(_is_unsaid(token, said) for token in after)) or after[0].tag == "c":
        return triple
    if triple.negated and after[0].low in ("on", "in", "at", "for", "during", "without", "until"):
        return None  # "doesn't run on Sundays in winter" denies less than the triple would
    return _with_complement(triple, after)


def _with_complement(triple: Triple, after: Phrase) -> Triple | None:
    value, link = triple.object, after[0].low
    is_an_amount = kind_of(value.text) == "amount"
    if (
        value.is_measure
        and triple.subject.is_speaker
        and triple.parts[0] == "has"
        and link == "for"
    ):
        return None  # "I have a deadline of 9 May for the essay" is about the essay
    if value.specific and not is_an_amount and not value.text.split()[-1].islower():
        return triple  # a name or a day is whole
    if is_an_amount:
        is_needed = link in _COMPLETES_AN_AMOUNT or (
            link in _PLACES_AN_AMOUNT and triple.predicate in ("IS", "HAS")
        )
    elif value.definite or value.specific:
        is_needed = link in ("of", "for", "about")
    else:
        is_needed = link in _COMPLETES_A_NOUN or after[0].tag != "p"
    found = _COMPLEMENT.match(tags_of(after))
    text = " ".join(token.text for token in after[: found.end()]) if found else ""
    if not is_needed or DATE.search(text) or TIME.search(text):
        return triple
    if not found or (after[found.end() : found.end() + 1] and after[found.end()].low == "of"):
        return triple if is_an_amount and link in ("to", "for", "on") and value.named else None
    return triple._replace(object=value._replace(text=f"{value.text} {text}"))


def _skips_something(
    triple: Triple, before: Phrase, said: set[str], others: Sequence[Triple]
) -> bool:
    """ "It comes up [for renewal] on 1 May" does not say that it comes up on 1 May."""
    skipped = [index for index, token in enumerate(before) if _is_unsaid(token, said)]
    if not skipped:
        return False
    links = [token.low for token in before if token.tag in "pc"]
    describes_it = all(token.tag in "wNns" for token in before[skipped[0] :])
    is_a_move = "from" in links and triple.parts[-1] in ("to", "into")
    if describes_it or is_a_move or triple.parts[-1] == "by":
        return False  # "the new vendor Acme", "moved from X to Y"
    is_one_of_several = links[-1:] in (["and"], ["plus"])
    is_dated = kind_of(triple.object.text) in ("date", "time")
    return not (is_one_of_several or (others and is_dated and triple.parts[0] != "is"))


def _has_a_lost_qualifier(phrase: Phrase, said: set[str]) -> bool:
    """The "on the Weir" of "Lanterns on the Weir"."""
    for index, token in enumerate(phrase):
        if token.low in ("of", "for", "at", "in", "on", "with", "about"):
            return any(_is_unsaid(each, said) for each in phrase[index:])
        if token.tag == "q":
            break
    return False


def _is_unsaid(token: Token, said: set[str]) -> bool:
    if token.tag not in "wNn" or token.low in _SAY_NOTHING_MORE:
        return False
    return not said.issuperset(_stems(token.text))


@lru_cache(maxsize=1 << 14)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))
