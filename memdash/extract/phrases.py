"""Noun phrases as the names that facts use, with pronouns replaced by what they stand for."""

import re
from typing import NamedTuple

from memdash.extract.lexicon import CATEGORIES, KIN, VAGUE, is_abstract, is_an_opinion
from memdash.extract.tokens import Phrase, Token, is_name, only_opens, tags_of
from memdash.extract.values import MEASURES, kind_of

_REACH, _REACH_OF_IT = 4, 2  # turns; a pronoun further from its noun is left unresolved
_NAMING = KIN | {"called", "named"}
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
    opens: bool = False  # its only capital is that of a sentence's first word
    is_doubtful: bool = False  # and nothing else suggests a name
    is_guessed: bool = False  # from "it" or "they"

    @property
    def is_measure(self) -> bool:
        return kind_of(self.text) in MEASURES

    @property
    def specific(self) -> bool:
        return self.named or self.is_measure

    def is_hollow(self, is_qualified: bool = False) -> bool:
        """Whether it is an opinion or an abstraction. `is_qualified` lets the second pass."""
        if self.specific and not self.opens:
            return False
        said = self.text.lower().split()
        return any(map(is_an_opinion, said)) or (not is_qualified and is_abstract(said[-1]))


class Referents:
    """Who is speaking and what was last spoken of."""

    def __init__(self) -> None:
        self.speaker = ""
        self.listener: str | None = None
        self.topics: set[str] = set()  # the subjects of the facts so far
        self._clock = 0
        self._recent: tuple[int, list[Thing]] = (0, [])
        self._person: tuple[int, Thing | None] = (0, None)  # whom "he" or "she" would mean

    def begin_turn(self, speaker: str) -> None:
        if self.speaker and speaker != self.speaker:
            self.listener = self.speaker
        self.speaker = speaker
        self._clock += 1

    def is_present(self, thing: Thing) -> bool:
        """Whether it names the speaker or the listener, as "Mel" does in "Thanks, Mel"."""
        return f" {thing.text}" in f" {self.speaker} {self.listener}"

    def remember(self, *things: Thing, doer: Thing | None = None) -> None:
        """Takes a clause's participants, its subject first. With none, "it" could be anything."""
        kept = [thing for thing in things if not (thing.is_measure or self.is_present(thing))]
        self._recent = self._clock, [thing for thing in kept if thing.named or thing.definite]
        # One capitalised word is as often a product or a place, unless it does something.
        people = [t for t in kept if _may_be_a_person(t) and (t == doer or " " in t.text)]
        if people:
            self._person = self._clock, min(people, key=lambda each: " " not in each.text)

    def thing(self, phrase: Phrase) -> Thing | None:
        """What a phrase names, or None if it is too vague to be the end of a fact."""
        if phrase and phrase[0].tag == "r":
            return self.pronoun(phrase[0].low)
        body = [token for token in phrase if _is_said(token)]
        if not body or phrase[0].low in ("no", "any") or (body[-1].low in VAGUE and not body[1:]):
            return None
        first, tags = phrase[0], tags_of(body)
        if body[-1].low in CATEGORIES and re.fullmatch("N+n?w", tags) and is_name(body[0]):
            body, tags = body[:-1], tags[:-1]  # "the `orders` table" is `orders`
        elif (name := re.fullmatch("w+(N+)", tags)) and body[name.start(1) - 1].low in _NAMING:
            body, tags = body[name.start(1) :], name[1]  # "my friend Ines" is Ines
        text = " ".join([token.text for token in body]).replace(" '", "'")
        if first.low == "my" and text in KIN:
            return Thing(f"{self.speaker}'s {text}", definite=True)
        named = tags[-1] == "N" or tags.endswith(("wn", "Nn")) or any(map(is_name, body))
        definite = first.low in ("the", "both", "that") or (first.tag == "m" and "w" in tags)
        opens = only_opens(body[0]) and "N" not in tags[1:] and tags[-1] != "n"
        opens &= text not in self.topics
        return Thing(text, named, definite, False, opens, opens and not is_name(body[0]))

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
        if not things or self._clock - clock > _REACH_OF_IT:
            return None
        return things[0]._replace(is_guessed=True)


def _is_said(token: Token) -> bool:
    """Whether a word belongs in a thing's name."""
    return (token.tag not in "dm" and token.text != "new") or token.low == "every"


def _may_be_a_person(thing: Thing) -> bool:
    is_a_name = thing.named and not thing.definite and _PERSON.fullmatch(thing.text)
    return bool(is_a_name) and not _NO_PERSON.search(thing.text)
