"""Noun phrases as the names that facts use, with pronouns replaced by what they stand for."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memdash.english.plurals import is_plural
from memdash.extract.lexicon import EVALUATIVE, KIN, is_abstract, is_an_opinion
from memdash.extract.tokens import Phrase, Token, is_name, only_opens, tags_of
from memdash.extract.values import MEASURES, kind_of
from memdash.extract.verbs import FORMS, GERUND, PRESENT

# Nouns that only say what sort of thing a name is: "the `orders` table" is `orders`.
CATEGORIES = frozenset(
    """service table module job bucket flag script project app application component dataset
    library repo repository branch server cluster queue topic tool package model database region
    corpus task volume framework platform team""".split()
)
_VAGUE = frozenset(
    """thing things something anything everything nothing someone somebody anyone anybody everyone
    everybody nobody none whichever whatever whoever
    one ones lot lots plenty bit way time times stuff much more most less few other
    others rest sure good great fine nice right glad happy cool awesome amazing able ready back
    idea point sense look moment minute second fun best better worth true same kind sort
    later next first last long far enough""".split()
)
_INDEFINITE = frozenset("more many several such much certain own yourself themselves".split())
_REFERENCE = re.compile(r"[A-Za-z]+-\d+")
# "eu-west" and "ui-kit" are names; "full-time" and "long-lasting" describe.
_HYPHENATED = re.compile(
    r"(?!(?:self|well|long|short|full|part|high|low|real|non|like|all|one|two|hands|in|up|must)-)"
    r"\w+(?:-\w+)+(?<!ing)(?<!ed)(?<!-up)(?<!-off)(?<!-in)(?<!-out)(?<!-free)(?<!-friendly)"
)
_GENDERS = dict.fromkeys(
    "dad father son brother husband boyfriend uncle nephew grandpa grandad grandfather mr".split(),
    "he",
) | dict.fromkeys(
    """mum mom mother daughter sister wife girlfriend aunt niece grandma grandmother mrs ms
    miss""".split(),
    "she",
)
_INTRODUCING = KIN | {"called", "named"}
_REACH = 4  # turns; a pronoun further from any name than this is left unresolved
_REACH_OF_IT = 2
_REACH_OF_KIN = 12  # a relative stays the topic while others come and go
_BODIES_AND_PLACES = frozenset(
    """team club college school university hospital clinic pharmacy bank press labs lab studio
    company group trust council ltd inc hall hotel cafe park street road centre center""".split()
)
_PERSON = re.compile(r"[^\W\d_][^\W\d_A-Z]+(?:[ '-][^\W\d_][^\W\d_A-Z]+){0,2}")


class Thing(NamedTuple):
    text: str
    named: bool = False
    definite: bool = False
    is_speaker: bool = False
    opens: bool = False  # its only capital is that of a sentence's first word
    is_doubtful: bool = False  # and nothing else suggests a name
    is_guessed: bool = False  # from "it" or "they"
    is_cut_short: bool = False  # the phrase goes on: "a sense [of purpose]"

    @property
    def is_measure(self) -> bool:
        return kind_of(self.text) in MEASURES

    @property
    def specific(self) -> bool:
        return self.named or self.is_measure

    def is_hollow(self, is_qualified: bool = False, may_be_praised: bool = False) -> bool:
        """Whether it picks out nothing: an opinion, a feeling, or the start of a longer phrase.

        `is_qualified` lets an abstract noun pass, and `may_be_praised` the "cute" of "a cute pup".
        """
        if self.specific and not self.opens:
            return False
        *before, head = said = self.text.lower().split()
        if self.is_cut_short or head in EVALUATIVE or said[0] in _INDEFINITE:
            return True
        judging = before if before or self.definite else said
        if any(map(is_an_opinion, judging)) and not (may_be_praised and before):
            return True
        # "Watching films" and "teammates believing" are clauses.
        opens_with_a_verb = _form(said[0]) in (GERUND, PRESENT) and not (
            self.definite or self.opens
        )
        is_a_clause = before and (
            opens_with_a_verb or (_form(head) == GERUND and is_plural(before[-1]))
        )
        return not is_qualified and bool(is_abstract(head) or is_a_clause)


class Referents:
    """Who is speaking and what was last spoken of."""

    def __init__(self) -> None:
        self.speaker = ""
        self.listener: str | None = None
        self._clock = 0
        self._recent: tuple[int, tuple[Thing, ...]] = (0, ())
        self._people: dict[str, tuple[int, Thing]] = {}  # by "he" and "she"
        self._relatives: dict[str, tuple[int, Thing]] = {}  # whom those have lately stood for
        self._in_use: set[str] = set()  # which of those this sentence has used
        self._names: set[str] = set()
        self.topics: set[str] = set()  # the subjects of the facts so far
        self.uses_capitals = True

    def begin_turn(self, speaker: str, text: str) -> None:
        self.uses_capitals = not text.islower()
        if self.speaker and speaker != self.speaker:
            self.listener = self.speaker
        self.speaker = speaker
        self._names.add(speaker)
        self._clock += 1

    def begin_sentence(self) -> None:
        self._in_use.clear()

    def lose_track(self) -> None:
        """After a sentence that was not understood, "it" could be anything."""
        self._recent = (0, ())

    def is_present(self, thing: Thing) -> bool:
        """ "Thanks, Mel" addresses Melissa, and makes no topic of her."""
        return f" {thing.text}" in f" {self.speaker} {self.listener}"

    def remember(self, *things: Thing, doer: Thing | None) -> None:
        """Takes a clause's participants, its subject first."""
        kept = [thing for thing in things if not (thing.is_measure or self.is_present(thing))]
        if not kept:
            return
        self._recent = self._clock, tuple(kept)
        if people := [t for t in kept if _may_be_a_person(t, t == doer, self.uses_capitals)]:
            # "Ilka maintains Billing. She..." but "Billing is maintained by Ilka Brand. She..."
            self._meet(min(people, key=lambda each: " " not in each.text))

    def meet_relatives(self, tokens: Phrase) -> None:
        """ "My partner Ines" is a person, whatever else her sentence says, and so is "Dad"."""
        for role, name in pairwise(tokens):
            if role.low not in KIN:
                continue
            if is_name(name):
                if not any(name.text in known.text for _, known in self._people.values()):
                    self._meet(Thing(name.text, True), _GENDERS.get(role.low))
            elif role.text.istitle() and role.low in _GENDERS:
                self._meet(Thing(role.text, True))

    def _meet(self, person: Thing, gender: str | None = None) -> None:
        """A pronoun that is in use keeps its meaning: "His doctor is Bo Lund. He takes..."."""
        said = person.text.lower().split()
        gender = gender or _GENDERS.get(said[0]) or _GENDERS.get(said[-1])
        for pronoun in (gender,) if gender else ("he", "she"):
            if pronoun not in self._in_use:
                self._people[pronoun] = self._clock, person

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
        if (reading := _read(phrase)) is None:
            return None
        thing = reading.thing
        if thing.opens and thing.text in self._names:
            thing = thing._replace(opens=False, is_doubtful=False)
        elif reading.introduces:
            self._names.add(thing.text)
        if reading.is_a_relative:
            return Thing(f"{self.speaker}'s {thing.text}", definite=True)
        return thing

    def pronoun(self, word: str) -> Thing | None:
        if word in ("i", "me", "my", "mine", "myself", "we", "us", "our", "ours"):
            return Thing(self.speaker, named=True, is_speaker=True)
        if word in ("you", "your", "yours"):
            return Thing(self.listener, named=True, is_speaker=True) if self.listener else None
        if word in ("he", "him", "his", "she", "her"):
            pronoun = "she" if word in ("she", "her") else "he"
            clock, person = self._people.get(pronoun, (0, None))
            if person is None or self._clock - clock > _REACH:
                return None
            clock, relative = self._relatives.get(pronoun, (0, person))
            if relative != person and self._clock - clock <= _REACH_OF_KIN:
                return None  # "Dad sees Dr Roy. He takes..." could be either
            if person.text.lower().split()[-1] in KIN:
                self._relatives[pronoun] = self._clock, person
            self._in_use.add(pronoun)
            self._people[pronoun] = self._clock, person
            return person
        if word in ("they", "them", "their"):
            return self._antecedent("group")
        return self._antecedent("it") if word in ("it", "its") else None

    def _antecedent(self, wanted: str) -> Thing | None:
        """Only something named or definite, in the clause before: a wrong guess is a false fact."""
        clock, things = self._recent
        fitting = [
            thing for thing in things if thing.named or thing.definite or not self.uses_capitals
        ]
        if self._clock - clock > _REACH_OF_IT or not fitting:
            return None
        if wanted == "it":
            people = [person for _, person in self._people.values() if " " in person.text]
            # The subject stays the topic if it has a name; else the newcomer takes over.
            found = min(
                fitting, key=lambda t: (not t.named, t in people, t.text.startswith("Team "))
            )
        else:
            groups = [thing for thing in reversed(fitting) if not re.search(r"\d", thing.text)]
            found = min(groups or fitting, key=lambda thing: not thing.named)
            if wanted == "group" and not found.named and self.uses_capitals:
                return None
        return found._replace(is_guessed=True)


class _Reading(NamedTuple):
    """What a phrase says by itself, before the conversation is taken into account."""

    thing: Thing
    introduces: bool = False  # it is surely a name, so it is one also where it opens a sentence
    is_a_relative: bool = False  # "my sister"


@lru_cache(maxsize=1 << 12)  # a conversation keeps coming back to the same things
def _read(phrase: Phrase) -> _Reading | None:
    first = phrase[0]
    if first.low in ("no", "any", "nothing", "something", "anything"):
        return None
    body = [token for token in phrase if token.tag not in "dm"]
    tags = tags_of(body)
    if first.low == "every" and tags == "nw":
        return _Reading(Thing(" ".join(token.text for token in phrase).lower(), named=True))
    if not body or _is_vague(body) or (is_name(body[0]) and body[-1].text[0] in "£$€¥"):
        return None  # the last is two objects: "quoted Acme £40"
    if body[-1].low in CATEGORIES and (
        (re.fullmatch("N+n?w", tags) and (is_name(body[0]) or body[2:]))
        or (len(body) == 2 and _HYPHENATED.fullmatch(body[0].text))
    ):
        body, tags = body[:-1], tags[:-1]
    elif (
        tags[0] == "w"
        and (name := re.fullmatch("w+(N+)", tags))
        and _is_introduced(first, body, name.start(1))
    ):
        body, tags = body[name.start(1) :], name[1]  # "my friend Ines" is Ines
    elif len(body) == 2 and _REFERENCE.fullmatch(body[1].text) and tags[0] != "n":
        body, tags = body[1:], tags[1:]  # "ticket AB-12" is AB-12
    text = " ".join([token.text for token in body]).replace(" '", "'")
    named = tags[-1] == "N" or tags.endswith(("wn", "Nn", "wnw")) or any(map(is_name, body))
    named = named or (len(body) == 1 and _HYPHENATED.fullmatch(body[-1].text) is not None)
    opens = only_opens(body[0]) and "N" not in tags[1:]
    introduces = named and not opens
    definite = first.low in ("the", "both", "that") or (first.tag == "m" and "w" in tags)
    opens = opens and tags[-1] != "n"
    thing = Thing(text, named, definite, opens=opens, is_doubtful=opens and not is_name(body[0]))
    return _Reading(thing, introduces, first.low == "my" and tags == "w" and text in KIN)


@lru_cache(maxsize=1 << 12)
def _may_be_a_person(thing: Thing, is_doer: bool, uses_capitals: bool) -> bool:
    said = thing.text.lower().split()
    if not _PERSON.fullmatch(thing.text) or not _BODIES_AND_PLACES.isdisjoint(said):
        return False
    is_a_name = thing.named if uses_capitals else len(said) == 2
    # One capitalised word is as often a product or a place, unless it does something.
    is_a_name &= not (len(said[-1]) > 7 and said[-1].endswith("ing"))  # a trade
    return said[-1] in KIN or (is_a_name and not thing.definite and (is_doer or len(said) > 1))


def _form(word: str) -> str:
    return FORMS[word][1] if word in FORMS else ""


def _is_introduced(first: Token, body: list[Token], name_start: int) -> bool:
    is_a_word = all(token.text.istitle() and token.text.isalpha() for token in body[name_start:])
    before = body[name_start - 1].low
    return is_a_word and (first.low in ("the", "my", "our") or before in _INTRODUCING)


def _is_vague(body: list[Token]) -> bool:
    """ "A good time" is vague; "lead time" is not."""
    if body[-1].low == "more":
        return True
    if body[-1].low not in _VAGUE or (is_name(body[-1]) and len(body) > 1):
        return False
    return len(body) == 1 or body[-2].low in _VAGUE or not (body[-2].verb or body[-2].tag in "sn")
