"""A clause with its phrases resolved: who or what takes part, and through which preposition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memdash.extract.clauses import NOUN_PHRASE, Clause, Phrase
from memdash.extract.phrases import Referents, Thing
from memdash.extract.tokens import tags_of
from memdash.extract.verbs import FORMS, PAST

_PARTICLES = frozenset(("up", "down", "out", "off", "over", "back", "forward"))
_NOT_PART_OF_AN_ATTRIBUTE = frozenset(("new", "current", "own"))


@dataclass(frozen=True, slots=True)
class Triple:
    subject: Thing
    predicate: str
    object: Thing
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Argument:
    link: str  # the prepositions before it; empty for a subject or a direct object
    phrase: Phrase
    things: tuple[Thing, ...]  # several for "A and B", none when it is too vague

    @property
    def tags(self) -> str:
        return tags_of(self.phrase)

    @property
    def specific(self) -> tuple[Thing, ...]:
        return tuple(thing for thing in self.things if thing.specific)

    @property
    def nouns(self) -> str:
        return " ".join(token.low for token in self.phrase if token.tag == "w")


def predicate(*parts: str) -> str:
    return "_".join(re.findall(r"\w+", " ".join(parts))).upper()


class Frame:
    def __init__(self, clause: Clause, referents: Referents) -> None:
        self.clause, self.referents = clause, referents
        self.verb = clause.verb.verb
        self.about, _ = self._arguments(_without_quantifier(clause.subject))
        self.arguments, self.particle = self._arguments(clause.rest)
        topic, _ = self._arguments(clause.topic)
        self.topic = next((t for each in topic[:1] for t in each.things if t.named), None)

    def subjects(self) -> tuple[Thing, ...]:
        subject = self.clause.subject
        if not self.about or self.about[0].link:
            return ()
        if re.fullmatch(r"dw+q.+", tags_of(subject)):
            # "the service that is down" stays whole, for the graph to look up.
            return (Thing(" ".join(token.text for token in subject[1:]), definite=True),)
        return self.about[0].things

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
                return _attribute(next(iter(arguments[1].things), None), head.phrase)
            if self.topic:
                return _attribute(self.topic, head.phrase)
        if match := re.fullmatch(r"d(N+n?|n)w+", tags):
            split = match.end(1)
            return _attribute(self.referents.thing(head.phrase[1:split]), head.phrase[split:])
        return self.possessed(head)

    def _arguments(self, tokens: Phrase) -> tuple[list[Argument], str]:
        found: list[Argument] = []
        tags, end = tags_of(tokens), 0
        particle = tokens[-1].low if tokens and tokens[-1].low in _PARTICLES else ""
        for match in NOUN_PHRASE.finditer(tags):
            between, phrase = tokens[end : match.start()], tokens[match.start() : match.end()]
            end = match.end()
            links = [token.low for token in between if token.tag == "p"]
            if any(token.tag not in "pcd" for token in between):
                break
            if links[-1:] == ["to"] and _is_infinitive(phrase, tags[end : end + 1]):
                break
            if links and links[0] in _PARTICLES and (len(links) > 1 or not found):
                particle = links.pop(0)
            if phrase[-1].low in _PARTICLES:
                particle, phrase = phrase[-1].low, phrase[:-1]
            if not phrase:
                continue
            whole, phrase = phrase, _before_a_participle(phrase)
            things = tuple(filter(None, [self.referents.thing(phrase)]))
            if found and between and between[0].tag == "c" and not links:
                last = found.pop()
                found.append(Argument(last.link, last.phrase, last.things + things))
            else:
                found.append(Argument(" ".join(links), phrase, things))
            if phrase != whole:
                break
        return found, particle


def linked(subject: Thing, verb: str, arguments: Sequence[Argument]) -> Iterator[Triple]:
    """A triple for the first phrase, and for each later one that names something."""
    path = ""
    for position, argument in enumerate(arguments):
        following = arguments[position + 1].link if position + 1 < len(arguments) else None
        if following == "of" and not argument.specific and len(argument.phrase) < 4:
            # "in charge of X", "at a rate of 5": the noun is part of the relation.
            path = f"{argument.link} {argument.nouns}"
            continue
        if argument.link != "of" or path or not position:
            for thing in argument.things if path or not position else argument.specific:
                if not (thing.is_speaker and following):  # "comes to us from X" is about X
                    yield Triple(subject, predicate(verb, path, argument.link), thing)
        path = ""


def _attribute(owner: Thing | None, phrase: Phrase) -> tuple[Thing, str] | None:
    words = [t.low for t in phrase if t.tag in "wN" and t.low not in _NOT_PART_OF_AN_ATTRIBUTE]
    return (owner, " ".join(words)) if owner and words else None


def _without_quantifier(subject: Phrase) -> Phrase:
    return subject[2:] if tags_of(subject[:2]) == "dp" and subject[1].low == "of" else subject


def _is_infinitive(phrase: Phrase, next_tag: str) -> bool:
    """The "to" of "to fill an order" leads to no place."""
    first = phrase[0]
    is_verb = first.tag == "w" and first.verb == first.low
    return is_verb and (next_tag in ("d", "m", "r") or tags_of(phrase[1:2]) == "N")


def _before_a_participle(phrase: Phrase) -> Phrase:
    """Ends "the job owned" at "job"."""
    for index, token in enumerate(phrase[1:], 1):
        is_verb = token.form == PAST and token.low != token.verb and token.low in FORMS
        before = phrase[index - 1].tag
        if is_verb and (before == "N" or (before == "w" and index == len(phrase) - 1)):
            return phrase[:index]
    return phrase
