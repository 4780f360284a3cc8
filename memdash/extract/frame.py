"""A clause with its phrases resolved: who or what takes part, and through which preposition."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdash.extract.clauses import NOUN_PHRASE, Clause
from memdash.extract.phrases import Referents, Thing
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.values import kind_of

_PARTICLES = frozenset(("up", "down", "out", "off", "over", "back", "forward"))
_ARGUMENT = re.compile(rf"(c?)(p*)({NOUN_PHRASE.pattern})")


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

    def is_completed_by(self, link: str, following: Thing) -> bool:
        """As an amount is in "£120 a year" and "48 GB of memory"."""
        is_an_amount = [kind_of(each.text) for each in self.things] == ["amount"]
        return is_an_amount and link in ("", "of", "per", "for") and not following.specific


def predicate(*parts: str) -> str:
    return "_".join(re.findall(r"\w+", " ".join(parts))).upper()


class Frame:
    def __init__(self, clause: Clause, referents: Referents) -> None:
        self.clause, self.referents, self.verb = clause, referents, clause.verb.verb
        self.about, unread = self._arguments(clause.subject)
        if unread or any(bool(each.link) != bool(at) for at, each in enumerate(self.about)):
            self.about = []  # anything but a noun phrase means that the verb was mistaken
        rest = clause.rest
        is_a_particle = rest and rest[0].low in _PARTICLES and tags_of(rest[1:2]) != "c"
        self.particle = rest[0].low if is_a_particle and rest[1:2] != () else ""
        self.arguments, self.unread = self._arguments(rest[bool(self.particle) :])

    def whole(self, arguments: Sequence[Argument]) -> tuple[Thing, ...]:
        """The first phrase with what tells it apart: "the proposal for X", "power of attorney"."""
        head, *others = arguments
        if not (others and others[0].things) or head.specific:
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
            elif thing and found and found[-1].is_completed_by(link, thing):
                said = " ".join(token.text for token in tokens[match.start() : end])
                last = found[-1].things[-1]
                found[-1] = found[-1]._replace(things=(last._replace(text=f"{last.text} {said}"),))
            else:
                found.append(Argument(link, phrase, (thing,) if thing else ()))
        return found, tokens[end:]
