"""Token estimates, sentences and search terms."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from operator import eq

import Stemmer

from memdash.english.irregular import BASE_FORMS

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before
    being below between both but by can could d did didn do does doesn doing don down during each
    few for from further had has have having he her here hers herself him himself his how i if in
    into is isn it its itself just ll m me more most my myself no nor not now of off on once only
    or other our ours ourselves out over own re s same shall she should so some such t than that
    the their theirs them themselves then there these they this those through to too under until
    up us ve very was wasn we were what when where which while who whom whose why will with would
    you your yours yourself yourselves""".split()
) - {"own"}  # far more often the verb

# \w leaves out the vowel signs of Indic and South-East Asian scripts, which would split words.
WORD = re.compile(
    r"(?:[^\W_]++|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u109f])++"
)
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u1000-\u109f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|vs)\.)(?<!\bMrs\.)(?<!\bProf\.)"
    r"(?<!\b(?:e\.g|i\.e)\.)\s+|(?<=[.!?]\*\*)\s+|(?<=[。！？])|\n+"
)
_stemmer = Stemmer.Stemmer("english", 0)  # `stem` has the cache
_stemmer_lock = threading.Lock()  # a Stemmer keeps state, and visitors run on threads


def estimate_tokens(text: str) -> int:
    return estimate_from(len(text.split()), len(text))


def estimate_from(words: int, characters: int) -> int:
    return max(words, round(characters / 4))


def sentences(text: str) -> list[str]:
    return [part for piece in SENTENCE_END.split(text) if (part := piece.strip())]


def clipped(line: str, most: int) -> str:
    """At most `most` characters of a line. A path keeps its file's name.

    >>> clipped("logs/2026/march/second-week/monday.jsonl", 24)
    'logs/2026/…/monday.jsonl'
    """
    if len(line) <= most:
        return line
    name = re.search(r"[/\\][^/\\]{1,200}\.\w{1,8}$", line[-210:])
    end = name[0][-(most * 2 // 3) :] if name and re.match(r"\S*[/\\]", line) else ""
    return f"{line[: most - len(end) - 1]}…{end}"


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", plain).casefold()


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(BASE_FORMS.get(word, word)))


def words(text: str) -> list[str]:
    """Folded words in order, with identifiers split: `RateLimiter2` is rate, limiter, 2."""
    return [part for word in WORD.findall(text) for part in _split(word)]


def terms(text: str) -> list[str]:
    """What every search in memdash indexes: stemmed `words` without stop words."""
    return [term for word in WORD.findall(text) for term in word_terms(word)]


@lru_cache(maxsize=1 << 17)
def word_terms(word: str) -> tuple[str, ...]:
    """The `terms` of one match of WORD."""
    parts = _split(word)
    found = [stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) > 1 and word.isascii():
        # The whole identifier too, so that "postgresql" finds PostgreSQL.
        found.append(stem(word.lower()))
    return tuple(found)


@lru_cache(maxsize=1 << 17)
def _split(word: str) -> tuple[str, ...]:
    if word.isascii():
        return tuple(part.lower() for part in _IDENTIFIER_PART.findall(word))
    parts: list[str] = []
    for index, run in enumerate(_UNSPACED.split(word)):
        if index % 2:
            # Scripts without spaces are indexed as single characters and pairs.
            parts += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        elif run:
            parts += _split(run) if run.isascii() else [fold(run)]
    return tuple(parts)


def common_length(lines: Iterable[object], others: Iterable[object]) -> int:
    """How many lines both start with."""
    return sum(takewhile(bool, map(eq, lines, others)))
