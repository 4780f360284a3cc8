"""How the graph's entities stand to a question: named by it, or fit to answer it."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from memdash.extract.values import MEASURES, kind_of
from memdash.retrieval.ranker.match import Match
from memdash.text import STOP_WORDS, WORD, stem, words

Terms = tuple[str, ...]

_LINKING = frozenset("of that which who whom whose where s".split())
_IDENTIFIER = re.compile(r"[\d_/]|[a-z][A-Z]")
_LONGEST_QUESTION = 64  # terms
_ASKING = 300  # characters
_SHORTEST_BEGINNING = 4  # letters: "auth" is named by "authentication"


class Fit(NamedTuple):
    is_named: bool
    named_share: float
    is_wanted: bool  # it is the sort of thing that the question asks for
    as_answer: float


_UNNAMED = {wanted: Fit(False, 0.0, wanted, 0.4 * wanted) for wanted in (False, True)}


class Asked:
    def __init__(self, match: Match, entities_among: Callable[[Terms, str], Iterable[str]]) -> None:
        self.match, self.question = match, match.question
        # As plain Python values, which are far quicker to read one at a time.
        self.bits: bytes = match.bit_array.tobytes()  # for each row, the tracked terms that it has
        self.share: list[float] = match.shares.tolist()  # of the question, for each byte of bits
        said, text = _terms_of(self.question.words)[:_LONGEST_QUESTION], self.question.text
        # Those that the question names: first the ones spelt as it spells them, and the longest.
        self.entities = sorted(
            dict.fromkeys(entities_among(said, text)),
            key=lambda name: (not name.islower() and name in text, len(name)),
            reverse=True,
        )
        # Each "of" or "that" outside a name may stand for one more hop.
        around = text.replace(self.entities[0], "") if self.entities else text
        self.links = sum(word in _LINKING for word in WORD.findall(around[:_ASKING].lower())[2:])
        # A question mostly opens with the last relation of its chain: "Who is the owner of…".
        self.head_bits = sum(1 << at for at, term in enumerate(match.tracked) if term in said[:2])
        self._spaced = f" {' '.join(self.question.terms)} "
        self._fits: dict[str, Fit] = {}

    def names(self, entity: str) -> bool:
        """Whether the question has every term of an entity's name."""
        return self.fit(entity).is_named

    def fit(self, entity: str) -> Fit:
        if (fit := self._fits.get(entity)) is None:
            fit = self._fits[entity] = self._fit(entity)
        return fit

    def _fit(self, entity: str) -> Fit:
        named, spaced, is_wanted = _patterns(entity), self._spaced, self._is_wanted(entity)
        said = [term for term, pattern in named if pattern in spaced]
        if entity in self.entities:
            said = [term for term, _ in named]
        if not said or self._is_within_a_name(entity):
            return _UNNAMED[is_wanted]
        # "Team Rush" suits "which team"; any other echo of the question counts against it.
        of_the_kind = sum(map(self.question.focus.__contains__, said))
        echoes = (len(said) - of_the_kind) / (len(named) - of_the_kind or 1)
        as_answer = _UNNAMED[is_wanted].as_answer + (0.1 * bool(of_the_kind) - 0.2 * echoes)
        return Fit(len(said) == len(named), len(said) / len(named), is_wanted, as_answer)

    def _is_within_a_name(self, entity: str) -> bool:
        """Whether the question has it only as part of a longer name, as "Acme" of "Acme Rocket"."""
        return entity not in self.entities and any(entity in name for name in self.entities[:1])

    def _is_wanted(self, value: str) -> bool:
        kind, question = kind_of(value), self.question
        if question.wants == "date":
            return kind in ("date", "time")
        if question.wants == "amount":
            return kind == "amount" or (
                value[-1:].isdigit() and "how " not in question.text.lower()
            )
        if question.wants == "person":
            is_a_name = kind == "name" or (kind == "word" and question.text.islower())
            return is_a_name and not _IDENTIFIER.search(value)
        return kind not in MEASURES or question.wants == "thing" or bool(question.focus)


def name_terms(text: str) -> tuple[str, ...]:
    """A name's search terms, which are the same for `RateLimiter` and "the rate limiters"."""
    return _terms_of(WORD.findall(text))


def _terms_of(written: Iterable[str]) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_terms_of_word, written)))


@lru_cache(maxsize=1 << 14)
def _terms_of_word(written: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words(written) if word not in STOP_WORDS)


@lru_cache(maxsize=1 << 14)
def _patterns(entity: str) -> tuple[tuple[str, str], ...]:
    """Each term of a name, with the text that shows it among a question's spaced terms."""
    return tuple(
        (term, f" {term}" if len(term) >= _SHORTEST_BEGINNING and term.isalpha() else f" {term} ")
        for term in name_terms(entity) or (entity,)
    )
