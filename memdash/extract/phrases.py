"""Noun phrases as the names that facts use, with pronouns replaced by what they stand for."""

import re
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

from memdash.extract.clauses import Phrase
from memdash.extract.tokens import Token, is_name, tags_of
from memdash.extract.values import MEASURES, kind_of

# Nouns that only say what sort of thing a name is: "the `orders` table" is `orders`.
CATEGORIES = frozenset(
    """service table module job bucket flag script project app application component dataset
    library repo repository branch server cluster queue topic tool package model database region
    corpus framework platform team""".split()
)
_VAGUE = frozenset(
    """thing things something anything everything nothing someone somebody anyone anybody everyone
    everybody nobody one ones lot lots bit way time times stuff much more most less few other
    others rest sure good great fine nice right glad happy cool awesome amazing able ready back
    idea point sense look moment minute second fun best better worth true same kind sort
    later next first last long far enough""".split()
)
_REFERENCE = re.compile(r"[A-Za-z]+-\d+")
_REACH = 4  # turns; a pronoun further from any name than this is left unresolved
_KIN = frozenset(
    """dad father mum mom mother son daughter brother sister husband wife partner boyfriend
    girlfriend aunt uncle cousin niece nephew grandma grandmother grandpa grandad grandfather friend
    neighbour neighbor boss manager colleague doctor teacher landlord baby dog cat""".split()
)
_BODIES_AND_PLACES = frozenset(
    """team club college school university hospital clinic pharmacy bank press labs lab studio
    company group trust council ltd inc hall hotel cafe park street road centre center""".split()
)
_PERSON = re.compile(r"[^\W\d_][^\W\d_A-Z]+(?:[ '-][^\W\d_][^\W\d_A-Z]+){0,2}")


@dataclass(frozen=True, slots=True)
class Thing:
    text: str
    named: bool = False
    definite: bool = False
    is_speaker: bool = False

    @property
    def is_measure(self) -> bool:
        return kind_of(self.text) in MEASURES

    @property
    def specific(self) -> bool:
        return self.named or self.is_measure


class Referents:
    """Who is speaking and what was last spoken of."""

    def __init__(self) -> None:
        self.speaker = ""
        self.listener: str | None = None
        self._clock = 0
        self._recent: deque[tuple[int, tuple[Thing, ...]]] = deque(maxlen=3)
        self._person: tuple[int, Thing] | None = None
        self._uses_capitals = True

    def begin_turn(self, speaker: str, text: str) -> None:
        self._uses_capitals = not text.islower()
        if self.speaker and speaker != self.speaker:
            self.listener = self.speaker
        self.speaker = speaker
        self._clock += 1

    def remember(self, *things: Thing, doer: Thing | None) -> None:
        """Takes a clause's participants, its subject first."""
        present = f" {self.speaker} {self.listener}"  # "Thanks, Mel" makes no topic of Melissa
        if kept := tuple(t for t in things if not t.is_measure and f" {t.text}" not in present):
            self._recent.appendleft((self._clock, kept))
        if people := [thing for thing in kept if self._may_be_a_person(thing, thing == doer)]:
            # "Ilka maintains Billing. She..." but "Billing is maintained by Ilka Brand. She..."
            self._person = self._clock, min(people, key=lambda each: " " not in each.text)

    def meet_relatives(self, tokens: Phrase) -> None:
        """ "My partner Ines" is a person, whatever else her sentence says."""
        for role, name in pairwise(tokens):
            if role.low in _KIN and is_name(name):
                known = self._person and name.text in self._person[1].text
                self._person = self._person if known else (self._clock, Thing(name.text, True))

    def thing(self, phrase: Phrase) -> Thing | None:
        """None when the phrase is too vague to be the end of a fact."""
        if not phrase:
            return None
        first = phrase[0]
        if first.tag == "r" or (len(phrase) == 1 and first.low == "this"):
            return self.pronoun(first.low)
        if first.low in ("that", "this") and len(phrase) == 2:
            if phrase[1].low == "one":
                return self._antecedent("one")
            if phrase[1].low in CATEGORIES:
                return self._antecedent("one") or Thing(phrase[1].text, definite=True)
        if first.low in ("no", "any", "nothing", "something", "anything"):
            return None
        body = [token for token in phrase if token.tag not in "dm"]
        if not body or _is_vague(body):
            return None
        tags = tags_of(body)
        if body[-1].low in CATEGORIES and re.fullmatch("N+n?w", tags):
            body, tags = body[:-1], tags[:-1]
        elif len(body) == 2 and _REFERENCE.fullmatch(body[1].text) and tags[0] != "n":
            body, tags = body[1:], tags[1:]  # "ticket AB-12" is AB-12
        text = " ".join(token.text for token in body).replace(" '", "'")
        named = tags[-1] == "N" or tags.endswith(("wn", "Nn")) or any(map(is_name, body))
        named = named or bool(re.search(r"\w-\w+$", text))
        return Thing(text, named, definite=first.tag == "m" or first.low == "the")

    def pronoun(self, word: str) -> Thing | None:
        if word in ("i", "me", "my", "mine", "myself", "we", "us", "our", "ours"):
            return Thing(self.speaker, named=True, is_speaker=True)
        if word in ("you", "your", "yours"):
            return Thing(self.listener, named=True, is_speaker=True) if self.listener else None
        if word in ("he", "him", "his", "she", "her"):
            clock, person = self._person or (0, None)
            return person if self._clock - clock <= _REACH else None
        if word in ("they", "them", "their"):
            return self._antecedent("group")
        return self._antecedent("it") if word in ("it", "its") else None

    def _may_be_a_person(self, thing: Thing, is_doer: bool) -> bool:
        said = thing.text.lower().split()
        if not _PERSON.fullmatch(thing.text) or not _BODIES_AND_PLACES.isdisjoint(said):
            return False
        is_a_name = thing.named if self._uses_capitals else len(said) == 2
        # One capitalised word is as often a product or a place, unless it does something.
        return said[-1] in _KIN or (is_a_name and not thing.definite and (is_doer or len(said) > 1))

    def _antecedent(self, wanted: str) -> Thing | None:
        for clock, things in self._recent:
            if self._clock - clock > _REACH:
                break
            if wanted == "it":
                # The subject stays the topic if it has a name; else the newcomer takes over.
                fitting = sorted(things, key=lambda t: (not t.named, t.text.startswith("Team ")))
            else:
                groups = [t for t in reversed(things) if not re.search(r"\d", t.text)]
                fitting = sorted(groups, key=lambda t: not t.named)
            if fitting:
                return fitting[0]
        return None


def _is_vague(body: list[Token]) -> bool:
    """ "A good time" is vague; "lead time" is not."""
    if body[-1].low not in _VAGUE or (is_name(body[-1]) and len(body) > 1):
        return False
    return len(body) == 1 or body[-2].low in _VAGUE or not (body[-2].verb or body[-2].tag in "sn")
