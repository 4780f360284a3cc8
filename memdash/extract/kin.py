"""The people and pets that a speaker introduces by name, wherever in a sentence."""

import re
from collections.abc import Iterator

from memdash.extract.frame import Triple, predicate
from memdash.extract.lexicon import KIN
from memdash.extract.phrases import Referents, Thing
from memdash.extract.values import kind_of
from memdash.text import words

_NAME = r"(?:(?:Dr|Mr|Mrs|Ms|Prof)\.? )?[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_ROLE = "|".join(sorted(KIN))
_INTRODUCED = re.compile(
    rf"\b(?:[Mm]y|(?:I|[Ww]e)(?: have|(?:['’]ve)? got| adopted) (?:an?|another)) "
    rf"(?P<kind>(?:(?!(?:and|or|to|of|with|for|in|at|on)\b)[a-z-]+ ){{0,2}})(?P<role>{_ROLE})"
    rf"(?:(?: named| called|['’]s name is)? (?P<name>{_NAME})(?![\w'’-])"
    rf"|, (?P<aside>{_NAME})(?=[,.!]| [-–—(]|$))"
)
_CUE = re.compile(" (?:have|got|adopted) an?|y (?<=[Mm]y )")  # far quicker to search for
_NO_LONGER = frozenset("ex former late old future previous".split())


def introductions(sentence: str, referents: Referents) -> Iterator[Triple]:
    """Reads from "lunch with my sister Ines" that the speaker has a sister, Ines."""
    for found in _INTRODUCED.finditer(sentence) if _CUE.search(sentence) else ():
        person = Thing(found["name"] or found["aside"], named=True)
        is_someone_else = not referents.is_present(person) and kind_of(person.text) == "name"
        if is_someone_else and _NO_LONGER.isdisjoint(words(found["kind"])):
            speaker = Thing(referents.speaker, named=True, is_speaker=True)
            yield Triple(speaker, predicate("has", found["role"]), person)
