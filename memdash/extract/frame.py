"""A clause with its phrases resolved: who or what takes part, and through which preposition."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.extract.clauses import NOUN_PHRASE, Clause
from memdash.extract.phrases import Referents, Thing
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.values import kind_of
from memdash.extract.verbs import FORMS

_PARTICLES = frozenset(("up", "down", "out", "off", "over", "back", "forward"))
_ARGUMENT = re.compile(rf"(c?)(p*)({NOUN_PHRASE.pattern})")
# What completes an amount ("£120 a year", "48 GB of memory") or a noun ("a club for nurses").
_COMPLETING = {"amount": ("", "of", "per", "for"), "word": ("of", "for", "about")}


class Triple(NamedTuple):
    subject: Thing
    predicate: str
    object: Thing
    negated: bool = False
    aspect: str = ""  # "over" for a state in the past tense, "done" for an event, or "to come"

    @property
    def parts(self) -> list[str]:
        return self.predicate.lower().split("_")


class Argument(NamedTuple):
    link: str  # the prepositions before it; empty for a subject or a direct object
    phrase: Phrase
    things: tuple[Thing, ...]  # several for "A and B", none when it is too vague

    @property
    def tags(self) -> str:
        return tags_of(self.phrase)

    @property
    def specific(self) -> tuple[Thing, ...]:
        return tuple([thing for thing in self.things if thing.specific])

    @property
    def nouns(self) -> str:
        kept = (t.low for t in self.phrase if t.tag == "w" and t.low not in ("new", "current"))
        return " ".join(kept)


def predicate(*parts: str) -> str:
    return "_".join(re.findall(r"\w+", " ".join(parts))).upper()


class Frame:
    def __init__(self, clause: Clause, referents: Referents) -> None:
        self.clause, self.referents, self.verb = clause, referents, clause.verb.verb
        is_partitive = tags_of(clause.subject[:2]) == "dp"  # "all of our…"
        self.about, unread = self._arguments(clause.subject[2 * is_partitive :])
        if unread or any(bool(each.link) != bool(at) for at, each in enumerate(self.about)):
            self.about = []  # anything but a noun phrase means that the verb was mistaken
        rest = clause.rest
        is_a_particle = rest and rest[0].low in _PARTICLES and tags_of(rest[1:2]) != "c"
        self.particle = rest[0].low if is_a_particle and rest[1:2] != () else ""
        self.arguments, self.unread = self._arguments(rest[bool(self.particle) :])

    def whole(self, arguments: Sequence[Argument]) -> tuple[Thing, ...]:
        """The first phrase with what tells it apart: "the proposal for X", "power of attorney"."""
        head, *others = arguments
        if not (others and others[0].things) or (head.specific and not head.specific[0].opens):
            return head.things
        qualifier = f"{others[0].link} {others[0].things[0].text}"
        return tuple(Thing(f"{each.text} {qualifier}", definite=True) for each in head.things)

    def attribute(self, arguments: Sequence[Argument]) -> tuple[Thing, str] | None:
        """Reads "the owner of X", "the X owner", "X's owner" and "its owner" as (X, "owner")."""
        head, *others = arguments
        owner, named = None, head.phrase
        if split := re.fullmatch(r"(.+)s(w+)|d(N+n?)(w+)", head.tags):
            owner = self.referents.thing(
                head.phrase[slice(*split.span((split.lastindex or 2) - 1))]
            )
            named = head.phrase[split.start(split.lastindex or 2) :]
        elif others and others[0].link in ("of", "for", "at") and "N" not in head.tags:
            owner = next(iter(others[0].things), None)
        elif re.fullmatch("mw+", head.tags) and head.phrase[0].low != "our":
            owner = self.referents.pronoun(head.phrase[0].low)
        nouns = Argument("", named, ()).nouns
        return (owner, nouns) if owner and nouns and not owner.is_measure else None

    def _arguments(self, tokens: Phrase) -> tuple[list[Argument], Phrase]:
        """The noun phrases with which the tokens start, and the tokens that are left."""
        found, tags, end = list[Argument](), tags_of(tokens), 0
        while match := _ARGUMENT.match(tags, end):
            phrase = tokens[slice(*match.span(3))]
            link = " ".join(token.low for token in tokens[slice(*match.span(2))])
            if link.endswith("to") and phrase[0].tag == "w" and phrase[0].verb == phrase[0].low:
                break  # the "to" of "to fill an order" leads to no place
            thing, end = self.referents.thing(phrase), match.end()
            if thing and found and match[1] and not link:
                found[-1] = found[-1]._replace(things=(*found[-1].things, thing))
            elif thing and found and _is_completed(found[-1], link, thing):
                said = " ".join(token.text for token in tokens[match.start() : end])
                last = found[-1].things[-1]
                found[-1] = found[-1]._replace(things=(last._replace(text=f"{last.text} {said}"),))
            else:
                found.append(Argument(link, phrase, (thing,) if thing else ()))
        return found, tokens[end:]


def linked(subject: Thing, verb: str, arguments: Sequence[Argument]) -> Iterator[Triple]:
    """A triple for the first phrase, and for a day or a place that follows a name."""
    first, *others = arguments
    if others and others[0].link == "of" and not first.specific:
        # In "in charge of X", the noun is part of the relation.
        yield from linked(subject, f"{verb} {first.link} {first.nouns}", others)
        return
    yield from (Triple(subject, predicate(verb, first.link), thing) for thing in first.things)
    for each in others[:1] if first.specific and verb.split()[-1] not in FORMS else ():
        if each.link in ("on", "at", "in"):
            yield from (Triple(subject, predicate(verb, each.link), t) for t in each.specific)


def _is_completed(argument: Argument, link: str, following: Thing) -> bool:
    if len(argument.things) != 1 or following.specific or following.is_speaker:
        return False
    is_vague = argument.phrase[0].low in ("a", "an") and link == "for"
    kind = kind_of(argument.things[0].text)
    return link in _COMPLETING.get(kind, ()) and (kind == "amount" or is_vague)
