"""A clause with its phrases resolved: who or what takes part, and through which preposition."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdash.extract.chunks import Chunks, chunks_of
from memdash.extract.clauses import Clause
from memdash.extract.phrases import CATEGORIES, Referents, Thing
from memdash.extract.relations import CHANGE
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.values import kind_of
from memdash.extract.verbs import FORMS
from memdash.text import stem

_FURTHER_LINKS = frozenset(
    ("on", "at", "in", "to", "from", "by", "for", "until", "with", "into", "under")
)
_SET_PHRASES = (("for", "on"), ("on", "from"), ("on", "with"))  # "on loan from"
_NOT_PART_OF_AN_ATTRIBUTE = frozenset(("new", "current", "own"))


class Triple(NamedTuple):
    subject: Thing
    predicate: str
    object: Thing
    negated: bool = False
    aspect: str = ""  # "over" for a state in the past tense, "done" for an event, or "to come"

    @property
    def parts(self) -> list[str]:
        return self.predicate.lower().split("_")

    def has_verb(self, clause: Clause) -> bool:
        """Whether the predicate is the clause's verb, and not an attribute such as BUDGET."""
        verb = {"have": "has", "be": "is"}.get(clause.verb.verb, clause.verb.verb)
        return any(FORMS.get(part, (part,))[0].startswith(verb) for part in self.parts)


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
        return " ".join(token.low for token in self.phrase if token.tag == "w")


@lru_cache(maxsize=1 << 14)
def predicate(*parts: str) -> str:
    return "_".join(re.findall(r"\w+", " ".join(parts))).upper()


class Frame:
    def __init__(self, clause: Clause, referents: Referents) -> None:
        self.clause, self.referents = clause, referents
        self.verb = clause.verb.verb
        self.about, _ = self._arguments(
            chunks_of(_without_quantifier(clause.subject)), is_subject=True
        )
        self.arguments, self.particle = self._arguments(chunks_of(clause.rest))
        topic = (
            self._arguments(chunks_of(clause.topic, joins_titles=False))[0] if clause.topic else []
        )
        self.purposes = topic[0].things if topic else ()
        self.topic = next((t for t in self.purposes if t.named), None)

    def subjects(self) -> tuple[Thing, ...]:
        subject = self.clause.subject
        if not self.about or self.about[0].link:
            return ()
        if subject[0].low == "they" and not self.about[0].things and self._changes_a_figure():
            return (Thing("they"),)  # it does not matter who
        relative = len(subject) > 3 and re.match("dw+(?=q.)", tags_of(subject))
        if relative and (relative.end() == 2 or subject[relative.end() - 1].low in CATEGORIES):
            # "the service that is down" stays whole, for the graph to look up.
            return (Thing(" ".join(token.text for token in subject[1:]), definite=True),)
        return self.whole(self.about)

    def _changes_a_figure(self) -> bool:
        """ "They moved the launch to 9 May"."""
        if stem(self.verb) not in CHANGE or [each.link for each in self.arguments] != ["", "to"]:
            return False
        return not self.clause.passive and any(t.is_measure for t in self.arguments[1].things)

    def whole(self, arguments: Sequence[Argument]) -> tuple[Thing, ...]:
        """The first phrase with what tells it apart: "the proposal for X", "power of attorney"."""
        head, *others = arguments
        if head.phrase[0].low == "my" and head.tags in ("mw", "mww") and self.verb != "be":
            speaker = f"{self.referents.speaker}'s "
            return tuple(
                each
                if each.named
                else each._replace(text=speaker + each.text.removeprefix(speaker))
                for each in head.things
            )
        if not (
            others
            and others[0].link in ("of", "for", "to", "at", "on", "in", "from")
            and others[0].things
        ) or any(thing.specific and not thing.opens for thing in head.things):
            return head.things
        if others[0].things[0].is_speaker or (
            others[0].things[0].is_measure and others[0].link != "of"
        ):
            return head.things
        qualifier = f"{others[0].link} {others[0].things[0].text}"
        return tuple(Thing(f"{each.text} {qualifier}", definite=True) for each in head.things)

    def possessed(self, argument: Argument) -> tuple[Thing, str] | None:
        """Reads "X's owner" and "its owner" as (X, "owner")."""
        phrase, tags = argument.phrase, argument.tags
        if "s" in tags:
            split = tags.rindex("s")
            return _attribute(self.referents.thing(phrase[:split]), phrase[split + 1 :])
        if tags[0] == "m" and phrase[0].low != "our" and "N" not in tags:
            return _attribute(self.referents.pronoun(phrase[0].low), phrase)
        return None

    def owner_of_subject(self) -> tuple[Thing, str] | None:
        """ "Its logs go to Y" is a fact about whatever "it" is, and "the key to X" about X."""
        head, *others = self.about
        owned = self.possessed(head)
        if owned and not owned[0].is_speaker and any(each.specific for each in self.arguments):
            return owned
        if others and others[0].specific and (others[0].link == "of" or not head.specific):
            owner = others[0].specific[0]
            if others[0].link == "of" or not (owner.is_measure or owner.is_speaker):
                return owner, head.nouns
        return None

    def attribute(self, arguments: Sequence[Argument]) -> tuple[Thing, str] | None:
        """Also "the owner of X", "the X owner" and "At X, the owner"."""
        head, tags = arguments[0], arguments[0].tags
        if "N" not in tags and "s" not in tags:
            if arguments[1:] and arguments[1].link in ("of", "for", "at", "on", "in"):
                places = [each for each in arguments[1:3] if each.link in ("of", "for", "at")]
                owners = [t for each in places for t in each.specific if not t.is_measure]
                return _attribute(next(iter((*owners, *arguments[1].things)), None), head.phrase)
            if self.topic:
                return _attribute(self.topic, head.phrase)
        if match := re.fullmatch(r"d(N+n?|n)w+", tags):
            split = match.end(1)
            return _attribute(self.referents.thing(head.phrase[1:split]), head.phrase[split:])
        return self.possessed(head)

    def _arguments(self, chunks: Chunks, is_subject: bool = False) -> tuple[list[Argument], str]:
        found: list[Argument] = []
        for link, phrase, is_joined, goes_on in chunks.phrases:
            thing = self.referents.thing(phrase)
            if thing and goes_on and not is_subject and not thing.specific:
                thing = thing._replace(is_cut_short=True)
            things = (thing,) if thing else ()
            if is_joined:
                last = found.pop()
                found.append(Argument(last.link, last.phrase, last.things + things))
            else:
                found.append(Argument(link, phrase, things))
        return found, chunks.particle


def linked(subject: Thing, verb: str, arguments: Sequence[Argument]) -> Iterator[Triple]:
    """A triple for the first phrase, and for each later one that names something."""
    path = ""
    for position, argument in enumerate(arguments):
        following = arguments[position + 1].link if position + 1 < len(arguments) else None
        is_a_purpose = argument.tags == "w" and (argument.link, following) in _SET_PHRASES
        if (
            (following == "of" or is_a_purpose)
            and not argument.specific
            and len(argument.phrase) < 4
        ):
            # "in charge of X", "up for renewal on 1 May": the noun is part of the relation.
            path = f"{argument.link} {argument.nouns}"
            continue
        if path or not position or argument.link in _FURTHER_LINKS:
            for thing in argument.things if path or not position else argument.specific:
                if not (thing.is_speaker and following):  # "comes to us from X" is about X
                    yield Triple(subject, predicate(verb, path, argument.link), thing)
        path = ""
        if argument.link in ("about", "like", "than") or not argument.things:
            return  # what follows belongs to that phrase, and not to the verb


def _attribute(owner: Thing | None, phrase: Phrase) -> tuple[Thing, str] | None:
    words = [t.low for t in phrase if t.tag in "wN" and t.low not in _NOT_PART_OF_AN_ATTRIBUTE]
    is_a_time = owner and (
        owner.text.startswith(("next ", "last ")) or kind_of(owner.text) == "date"
    )
    return (owner, " ".join(words)) if owner and words and not is_a_time else None


def _without_quantifier(subject: Phrase) -> Phrase:
    if subject[2:] and subject[0].low == "everything" and subject[1].tag == "p":
        return subject[2:]
    is_partitive = subject[1:] and subject[1].low == "of" and tags_of(subject[:2]) == "dp"
    return subject[2:] if is_partitive else subject
