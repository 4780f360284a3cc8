"""Plural nouns, told by their endings. All words are in lower case."""

import re
from functools import lru_cache

IRREGULAR_PLURALS = {"children": "child", "people": "person", "men": "man", "women": "woman"}

_ANY_ENDING = re.compile(r"(?<=[sxh])es$|(?<!s)s$")
_SURE_PLURAL = re.compile(r"[aeiouy].*[^sua]s$|[^aeiouy]es$")


def is_plural(word: str) -> bool:
    return word in IRREGULAR_PLURALS or (word[-1:] == "s" and word[-2:] not in ("ss", "us", "is"))


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """The word less any plural ending. A full stem would take "night" for "nightlies"."""
    return _ANY_ENDING.sub("", word) if len(word) > 3 else word


def singular_name(word: str) -> str:
    """A wary `singular`, for words that may be names: "andreas" and "https" stay whole."""
    return word[:-1] if len(word) > 3 and _SURE_PLURAL.search(word) else word
