"""A stretch of a clause as noun phrases, each with the prepositions that lead to it."""

import re
from functools import lru_cache
from typing import NamedTuple

from memdash.english.plurals import is_plural
from memdash.extract.clauses import NOUN_PHRASE
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.verbs import FORMS, GERUND, PAST

_PARTICLES = frozenset(("up", "down", "out", "off", "over", "back", "forward"))
_LAST_PARTICLES = _PARTICLES | {"on", "in"}


class Chunk(NamedTuple):
    link: str
    phrase: Phrase
    is_joined: bool  # to the one before, by "and" or "or"
    goes_on: bool  # what follows belongs to it: "a sense [of purpose]"


class Chunks(NamedTuple):
    phrases: tuple[Chunk, ...]
    particle: str  # the verb's: "up" in "set up the stall"


@lru_cache(maxsize=1 << 10)  # a conversation keeps coming back to the same subjects
def chunks_of(tokens: Phrase, joins_titles: bool = True) -> Chunks:
    tags, end = tags_of(tokens), 0
    if joins_titles and "Np" in tags:
        tags = tags_of(tokens := _with_whole_titles(tokens, tags))
    found: list[Chunk] = []
    particle = tokens[-1].low if tokens and tokens[-1].low in _LAST_PARTICLES else ""
    for match in NOUN_PHRASE.finditer(tags):
        start, stop = match.span()
        if tags[end:start].strip("pcd"):
            break
        between, phrase, end = tokens[end:start], tokens[start:stop], stop
        links = [token.low for token in between if token.tag == "p"] if between else []
        if links:
            if links[-1] == "to" and _is_infinitive(phrase, tags[end : end + 1]):
                break
            if links[0] in _PARTICLES and links[1:] != ["of"] and (links[1:] or not found):
                particle = links.pop(0)
        if phrase[-1].low in _PARTICLES:
            particle, phrase = phrase[-1].low, phrase[:-1]
        if not phrase:
            continue
        before = _before_a_participle(phrase)
        is_joined = bool(found and between and between[0].tag == "c" and not links)
        found.append(Chunk(" ".join(links), before, is_joined, _goes_on(tokens[end : end + 2])))
        if len(before) < len(phrase):
            break
    return Chunks(tuple(found), particle)


def _goes_on(following: Phrase) -> bool:
    if not following:
        return False
    if following[0].tag in "dm":
        return True  # "a letter [expressing] their thanks"
    is_infinitive = following[0].low == "to" and following[-1].verb == following[-1].low
    return is_infinitive or following[0].low in ("of", "than") or following[0].tag in "qr"


def _with_whole_titles(tokens: Phrase, tags: str) -> Phrase:
    """ "Lord of the Rings" and "University of Leeds" are one name each."""
    for title in reversed(list(re.finditer("(?<=N)pd?(?=N)", tags))):
        start, end = title.span()
        if tokens[start].low == "of" and tokens[start - 1].text.istitle():
            joined = (token._replace(tag="N") for token in tokens[start:end])
            tokens = (*tokens[:start], *joined, *tokens[end:])
    return tokens


def _is_infinitive(phrase: Phrase, next_tag: str) -> bool:
    """The "to" of "to fill an order" leads to no place."""
    first = phrase[0]
    is_verb = first.tag == "w" and first.verb == first.low
    return is_verb and (next_tag in ("d", "m", "r") or tags_of(phrase[1:2]) == "N")


def _before_a_participle(phrase: Phrase) -> Phrase:
    """Ends "the job owned" at "job"."""
    for index, token in enumerate(phrase[1:], 1):
        if token.form not in (PAST, GERUND):
            continue
        is_verb = token.form == PAST and token.low != token.verb and token.low in FORMS
        before = phrase[index - 1].tag
        takes_an_object = token.form == GERUND and token.low in FORMS and phrase[index + 1 :]
        if takes_an_object and before == "w" and is_plural(phrase[index - 1].low):
            return phrase[:index]  # "scripts using Flask"
        if is_verb and (before == "N" or (before == "w" and index == len(phrase) - 1)):
            return phrase[:index]
    return phrase
