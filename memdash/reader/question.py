"""What a question asks for: its words, its names, and the kind and number of values it wants."""

from dataclasses import dataclass
from itertools import pairwise

from memdash.english.plurals import is_plural
from memdash.reader import english
from memdash.reader.options import Option, OptionIndex, Span
from memdash.reader.wants import Want, want
from memdash.reader.words import Word, joined, pairs_of, split_words, terms_of
from memdash.text import sentences

_WH = frozenset("who whom whose what which when where why how".split())
_VAGUE_HEADS = frozenset("kind sort type name exact full new other".split())
_AMOUNTS = (["how", "many"], ["how", "much"])
_UNTIL = frozenset(("before", "until"))


@dataclass(frozen=True, slots=True)
class Question:
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    named: frozenset[str]  # the terms of its names
    focus: frozenset[str]  # the first words after the question word: what the last hop must say
    head: str  # the stem of "team" in "Which team ...?"
    names: tuple[frozenset[str], ...]  # the telling terms of each thing that it names
    options: frozenset[Option]  # those that it mentions
    choices: frozenset[Option]  # those that it offers, as in "Redis or Kafka?"
    asks: str  # its question word
    want: Want
    personal: bool
    several: bool
    past: bool
    first: bool  # it asks for the first value of all, and not for the one before the last
    negative: bool
    descriptions: int  # things that it points to by description; each hints at a hop


def parse_question(text: str, index: OptionIndex) -> Question:
    parts = [split_words(sentence) for sentence in sentences(text)] or [[]]
    words = [word for part in parts for word in part]
    spans = list(index.find(words))
    main = _from_question_word(parts)
    plain, whole = joined(main), joined(words)
    head = _head(main)
    # As in "Who did it before Ada?"
    successors = [one.option for one in spans if one.start and words[one.start - 1].lower in _UNTIL]
    names = _names(parts, spans)
    named = frozenset().union(*names)
    unnamed = [term for word in main for term in word.terms if term not in named]
    first = bool(english.ASKS_FIRST.search(whole))
    earlier = bool(english.ASKS_EARLIER.search(whole))
    earlier = earlier or bool(successors and not english.OBLIGES.search(plain))
    if earlier:  # the line with the old value need not name the new one
        names = [name for name in names if all(name != one.terms for one in successors)]
    return Question(
        terms=tuple(sorted(terms_of(words) | named)),
        pairs=frozenset().union(*map(pairs_of, parts)),
        named=named,
        focus=frozenset(unnamed[:2]),
        head=head.terms[-1] if head else "",
        names=tuple(names),
        options=frozenset(span.option for span in spans),
        choices=_choices(words, spans),
        asks=main[0].lower if main else "",
        want=want(head.lower if head and main[0].lower != "how" else plain),
        personal=any(word.lower in english.FIRST_PERSON for word in main),
        several=bool(english.ASKS_SEVERAL.search(plain) or english.ASKS_LIST.search(whole))
        or _is_plural(head, main),
        past=earlier or first,
        first=first,
        negative=bool(english.NEGATION.search(plain) or english.RETRACTION.search(plain)),
        descriptions=len(english.DESCRIBES.findall(plain)),
    )


def _names(parts: list[list[Word]], spans: list[Span]) -> list[frozenset[str]]:
    names = [span.option.terms for span in spans if span.option.kind != "phrase"]
    for word in (word for part in parts for word in part[1:] if word.is_name):
        if not any(name.issuperset(word.terms) for name in names):
            names.append(frozenset(word.terms))
    return [name for name in dict.fromkeys(names) if name]


def _from_question_word(parts: list[list[Word]]) -> list[Word]:
    """The last sentence with a question word, from that word on."""
    clauses = []
    for words in reversed(parts):
        places = [at for at, word in enumerate(words) if word.lower in _WH]
        # In "When it fails, who is paged?" the question starts after the comma.
        opening = [at for at in places if at == 0 or words[at - 1].lower in (",", "—", "so", "and")]
        if places:
            clauses.append(words[opening[-1] if opening else places[0] :])
    # "What do I say?" only passes on the question before it.
    return next((one for one in clauses if len(terms_of(one)) > 1), (clauses or parts[-1:])[0])


def _head(main: list[Word]) -> Word | None:
    """The noun that says what sort of thing is wanted."""
    openers = [word.lower for word in main[:2]]
    if openers[:1] not in (["what"], ["which"]) and openers not in _AMOUNTS:
        return None
    return next((word for word in main[1:] if word.terms and word.lower not in _VAGUE_HEADS), None)


def _is_plural(head: Word | None, main: list[Word]) -> bool:
    if head is None or main[0].lower == "how" or main[1].lower in ("s", "is", "was", "kind"):
        return False
    return is_plural(head.lower) or head.lower == "staff"


def _choices(words: list[Word], spans: list[Span]) -> frozenset[Option]:
    for left, right in pairwise(spans):
        between = [word.lower for word in words[left.end : right.start]]
        if "or" in between and len(between) <= 3:
            return frozenset((left.option, right.option))
    return frozenset()
