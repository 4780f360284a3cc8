"""Which entity a name means, with no alias table needed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from memdash.english.plurals import singular_name
from memdash.extract.lexicon import CATEGORIES
from memdash.extract.values import MEASURES, kind_of
from memdash.text import fold, words

_CANDIDATES = 32  # a word shared by more entities than this identifies none of them
_IN_MIND = 80  # new entities; after so many more, a name is no longer shortened
_NUMBER = re.compile(r"\d+(?:\.\d+)*")


@lru_cache(maxsize=1 << 16)
def name_parts(name: str) -> tuple[str, ...]:
    """A name's words, which are the same for `RateLimiter` and "the rate-limiters"."""
    parts = words(name)
    if len(parts) > 1 and parts[0] in ("the", "a", "an", "our"):
        parts = parts[1:]
    return tuple(map(singular_name, parts))


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    if name.isascii() and name.replace(" ", "").isalpha():
        return "".join(name_parts(name)) or fold(name)
    # Numbers and signs are kept apart: 1.14 is not 11.4, nor C++ C#.
    exact = _NUMBER.findall(name.replace(",", "")) + re.findall(r"[£$€¥%]|\+\+|(?<=\w)#|^-", name)
    # Where a number stands matters in a name (rack-4a, rack-a4), but not in a date.
    mark = "" if kind_of(name) in MEASURES else "0"
    letters = re.sub(r"\d+", mark, "".join(name_parts(name)))
    return " ".join((letters, *exact)).strip() or fold(name)


class Linker:
    """Maps each mention to an entity, which goes by the first spelling that was seen."""

    def __init__(self, aliases: Iterable[tuple[str, str]] = ()) -> None:
        self._aliases = _chained(aliases)
        self._by_key: dict[str, str] = {}
        self._by_part: dict[str, dict[str, None]] = defaultdict(dict)
        self._last_heard: dict[str, int] = {}  # how many entities there were then

    def link(self, mention: str, apart_from: str | None = None, exact: bool = False) -> str:
        """The entity that a mention means, which may be a new one."""
        key = name_key(mention)
        if key in self._aliases:
            mention = self._aliases[key]
            key = name_key(mention)
        if key in self._by_key:
            self._last_heard[self._by_key[key]] = len(self._by_key)
            return self._by_key[key]
        entity = None if exact else self._by_short_form(mention)
        if entity is not None and entity != apart_from:
            return entity  # not remembered: a later namesake makes a short form ambiguous
        self._by_key[key], self._last_heard[mention] = mention, len(self._by_key)
        if kind_of(mention) not in MEASURES:
            for part in name_parts(mention):
                self._by_part[part][mention] = None
        return mention

    def key(self, mention: str) -> str:
        """A key that all spellings of a name share, as do the names that were merged into it."""
        return name_key(self._aliases.get(name_key(mention), mention))

    def forget(self, entity: str) -> None:
        if self._by_key.get(name_key(entity)) == entity:
            del self._by_key[name_key(entity)]
        for part in name_parts(entity):
            self._by_part.get(part, {}).pop(entity, None)

    def _by_short_form(self, mention: str) -> str | None:
        parts = name_parts(mention)
        if not parts or (
            kind_of(mention) in MEASURES and not re.fullmatch(r"\d+\.[\d.]+", mention)
        ):
            return None
        if parts[-1] in CATEGORIES and " " in mention:  # "the Billing service" for Billing
            bare = self._by_key.get(name_key(mention.rpartition(" ")[0]))
            if bare and _is_proper(bare):
                return bare
        known = [self._by_part[part] for part in parts if part in self._by_part]
        fitting = [
            name
            for name in islice(min(known, key=len, default=()), _CANDIDATES)
            if len(self._by_key) - self._last_heard[name] < _IN_MIND
            and _is_short_for(mention, name)
            and _NUMBER.findall(name) == _NUMBER.findall(mention)
        ]
        return fitting[0] if len(fitting) == 1 else None


def _chained(aliases: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each alias's key with its final name: merging A into B and B into C makes both C."""
    merged: dict[str, str] = {}

    def final(name: str) -> str:
        while name_key(name) in merged and merged[name_key(name)] != name:
            name = merged[name_key(name)]
        return name

    for said, name in aliases:
        if name_key(final(name)) == name_key(final(said)):
            # They are one already, so this only chooses the name.
            merged[name_key(final(said))] = merged[name_key(name)] = name
        else:
            merged[name_key(said)] = name
    return {key: final(name) for key, name in merged.items()}


@lru_cache(maxsize=1 << 16)
def _is_short_for(mention: str, name: str) -> bool:
    said, known = name_parts(mention), name_parts(name)
    if len(said) == len(known):  # "Auth Service", but not "Paul Weber" for "Pauline Weber"
        pairs = (sorted(pair, key=len) for pair in zip(said, known, strict=True))
        return said[-1] in CATEGORIES and all(b.startswith(a) and len(a) > 3 for a, b in pairs)
    whole, short = name.split(), mention.lower().split()
    if _is_proper(mention) and _is_proper(whole[0]):
        # "Fennel" for "Fennel Press" or "Team Fennel", but not "Redis" for "RedisProxy".
        lowered = [word.lower() for word in whole]
        if lowered[: len(short)] == short:
            # "Chicago" is no short form of "Chicago Symphony Orchestra": it drops too much.
            is_a_name = _is_proper(whole[-1]) and len(whole) == len(short) + 1
            return is_a_name or lowered[-1] in CATEGORIES
        return lowered[-len(short) :] == short and (lowered[0] == "team" or short[0][0].isdigit())
    # "the learning rate" for "the fine-tuning learning rate"; one word is too little to go on.
    is_its_head = known[-len(said) :] == said and {"of", "for"}.isdisjoint(known)
    return len(said) > 1 and is_its_head and mention.islower()


def _is_proper(name: str) -> bool:
    return not (name.islower() and name.replace(" ", "").isalpha())
