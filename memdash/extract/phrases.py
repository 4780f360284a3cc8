"""Noun phrases as the names that facts use, with pronouns replaced by what they stand for."""

import re
from typing import NamedTuple

from memdash.extract.lexicon import CATEGORIES, VAGUE
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.values import MEASURES, kind_of

_REACH, _REACH_OF_IT = 4, 2  # turns; a pronoun further from its noun is left unresolved
_PERSON = re.compile(r"[A-ZÀ-Þ][^\W\d_A-Z]+(?:[ '-][A-ZÀ-Þ][^\W\d_A-Z]+){0,2}")
_NO_PERSON = re.compile(
    r"(?i)\b(?:team|club|college|school|university|clinic|bank|press|labs?|studio|company|group"
    r"|trust|council|ltd|inc|hall|hotel|house|park|street|road|room|travel|cent(?:re|er))\b"
)


class Thing(NamedTuple):
    text: str
    named: bool = False
    definite: bool = False
    is_speaker: bool = False
    is_guessed: bool = False  # from "it" or "they"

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
        self.topics: set[str] = set()  # the subjects of the facts so far
        self._clock = 0
        self._recent: tuple[int, list[Thing]] = (0, [])
        self._person: tuple[int, Thing | None] = (0, None)  # whom "he" or "she" would mean

    def begin_turn(self, speaker: str) -> None:
        self.speaker = speaker
        self._clock += 1

    def remember(self, *things: Thing, doer: Thing | None = None) -> None:
        """Takes a clause's participants, its subject first. With none, "it" could be anything."""
        kept = [thing for thing in things if not (thing.is_measure or thing.is_speaker)]
        self._recent = self._clock, [thing for thing in kept if thing.named or thing.definite]
        # One capitalised word is as often a product or a place, unless it does something.
        people = [t for t in kept if _may_be_a_person(t) and (t == doer or " " in t.text)]
        if people:
            self._person = self._clock, min(people, key=lambda each: " " not in each.text)

    def thing(self, phrase: Phrase) -> Thing | None:
        """What a phrase names, or None if it is too vague to be the end of a fact."""
        if phrase and phrase[0].tag == "r":
            return self.pronoun(phrase[0].low)
        body = [t for t in phrase if (t.tag not in "dm" and t.text != "new") or t.low == "every"]
        if not body or phrase[0].low in ("no", "any") or (body[-1].low in VAGUE and not body[1:]):
            return None
        first, tags = phrase[0], tags_of(body)
        if body[-1].low in CATEGORIES and re.fullmatch("N+n?w", tags):
            body = body[:-1]  # "the `orders` table" is `orders`
        text = " ".join(token.text for token in body).replace(" '", "'")
        definite = first.low in ("the", "both", "that") or (first.tag == "m" and "w" in tags)
        return Thing(text, "N" in tags or tags.endswith("wn"), definite)

    def pronoun(self, word: str) -> Thing | None:
        if word in ("i", "me", "my", "mine", "we", "us", "our", "ours"):
            return Thing(self.speaker, named=True, is_speaker=True)
        if word in ("he", "him", "his", "she", "her"):
            clock, person = self._person
            return person if self._clock - clock <= _REACH else None
        clock, things = self._recent
        if word in ("they", "them", "their"):
            things = [thing for thing in reversed(things) if thing.named]
        elif word not in ("it", "its"):
            return None
        is_within_reach = things and self._clock - clock <= _REACH_OF_IT
        return things[0]._replace(is_guessed=True) if is_within_reach else None


def _may_be_a_person(thing: Thing) -> bool:
    is_a_name = thing.named and not thing.definite and _PERSON.fullmatch(thing.text)
    return bool(is_a_name) and not _NO_PERSON.search(thing.text)
