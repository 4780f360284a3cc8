"""What a question asks for: its words, its names, and the kind and number of values it wants."""

import re
from dataclasses import dataclass
from itertools import pairwise

from memdash.english.calendar import MONTH
from memdash.english.plurals import is_plural
from memdash.reader import english
from memdash.reader.options import NAMES, Option, OptionIndex, Span
from memdash.reader.wants import Want, want
from memdash.reader.words import Word, joined, pairs_of, split_words, terms_of
from memdash.text import sentences

_WH = frozenset("who whom whose what which when where why how".split())
_VAGUE_HEADS = frozenset("kind sort type name exact full new other".split())
_COPULAS = frozenset("s is are was were".split())
_DETERMINERS = frozenset("the our my your their his her its current currently".split())
_PART_OF_A_DATE = re.compile(rf"{MONTH}|\d\d?(?:st|nd|rd|th)?|(?:19|20)\d\d")
_BEFORE_A_DATE = re.compile(rf"before (?:the )?(?:\d|(?:{MONTH})\b)")
_UNTIL = frozenset(("before", "until"))
_PREPOSITIONS = frozenset("at by for from in into on through to under with".split())
_PLURAL_VERBS = frozenset("are were do does did have has can should will need".split())


@dataclass(frozen=True, slots=True)
class Question:
    terms: tuple[str, ...]
    asides: frozenset[str]  # terms of the sentences that only set the scene
    pairs: frozenset[tuple[str, str]]
    named: frozenset[str]  # the terms of its names
    focus: frozenset[str]  # the first words after the question word: what the last hop must say
    head: str  # the stem of "team" in "Which team ...?"
    names: tuple[frozenset[str], ...]  # the telling terms of each thing that it names
    options: frozenset[Option]  # those that it mentions
    anchors: frozenset[Option]  # those of them that are names
    successors: frozenset[Option]  # as in "Who did it before Ada?"
    choices: frozenset[Option]  # those that it offers, as in "Redis or Kafka?"
    asks: str  # its question word
    want: Want
    preposition: str  # the one that governs the answer, as in "Where is it from?"
    personal: bool
    several: bool
    earlier: bool
    first: bool
    negative: bool
    descriptions: int  # things that it points to by description; each hints at a hop

    @property
    def past(self) -> bool:
        return self.earlier or self.first


def parse_question(text: str, index: OptionIndex) -> Question:
    parts = [split_words(sentence) for sentence in sentences(text)] or [[]]
    words = [word for part in parts for word in part]
    spans = list(index.find(words))
    main = _from_question_word(parts)
    plain, whole = joined(main), joined(words)
    head = _head(main)
    options = frozenset(span.option for span in spans)
    successors = frozenset(
        span.option for span in spans if span.start and words[span.start - 1].lower in _UNTIL
    )
    names = _names(parts, spans)
    named = frozenset().union(*names)
    unnamed = [term for word in main for term in word.terms if term not in named]
    edges = main[-1:] + words[: len(words) - len(main)][-1:]
    earlier = bool(english.ASKS_EARLIER.search(_BEFORE_A_DATE.sub("", whole)))
    earlier = earlier or bool(successors and not english.OBLIGES.search(plain))
    if earlier:  # the line with the old value need not name the new one
        names = [name for name in names if all(name != one.terms for one in successors)]
    return Question(
        terms=tuple(sorted(terms_of(words) | named)),
        asides=terms_of(words) - terms_of(main) - named,
        pairs=frozenset().union(*map(pairs_of, parts)),
        named=named,
        focus=frozenset(unnamed[:2]),
        head=head.terms[-1] if head else "",
        names=tuple(name - index.sorts or name for name in names),
        options=options,
        anchors=frozenset(one for one in options if one.kind in NAMES and one.terms in names),
        successors=successors if earlier else frozenset(),
        choices=_choices(words, spans),
        asks=main[0].lower if main else "",
        want=want(plain, head.lower if head else ""),
        preposition=next((word.lower for word in edges if word.lower in _PREPOSITIONS), ""),
        personal=any(word.lower in english.FIRST_PERSON for word in main),
        several=bool(english.ASKS_SEVERAL.search(plain) or english.ASKS_LIST.search(whole))
        or _is_plural(head, main),
        earlier=earlier,
        first=bool(english.ASKS_FIRST.search(whole)),
        negative=bool(english.NEGATION.search(plain) or english.RETRACTION.search(plain)),
        descriptions=len(english.DESCRIBES.findall(plain)),
    )


def _names(parts: list[list[Word]], spans: list[Span]) -> list[frozenset[str]]:
    names = [span.option.terms for span in spans if span.option.kind != "phrase"]
    for word in (word for part in parts for word in part[1:] if word.is_name):
        if _PART_OF_A_DATE.fullmatch(word.lower):
            continue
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
    if openers in (["how", "many"], ["how", "much"]):
        rest = main[2:]
    elif openers[:1] in (["what"], ["which"]):
        rest = main[1:]
    else:
        return None
    is_object = bool(rest) and rest[0].lower in _COPULAS
    if is_object:
        rest = rest[1:]
        owners = [at for at, word in enumerate(rest[:5]) if word.lower == "s"]
        if not owners and not (rest and rest[0].lower in _DETERMINERS):
            return None
        rest = rest[owners[0] + 1 :] if owners else rest
    while rest and rest[0].lower in _VAGUE_HEADS | _DETERMINERS | {"of"}:
        rest = rest[1:]
    phrase: list[Word] = []
    for word in rest:
        if not word.terms:
            # An auxiliary or a preposition closes the noun phrase; else a verb may be in it.
            is_object = is_object or word.lower not in _DETERMINERS | {"a", "an"}
            break
        phrase.append(word)
    if not phrase:
        return None
    if len(phrase) > 1 and phrase[1].lower.endswith(("s", "ed")) and not _plural_verb(rest[2:3]):
        return phrase[0]
    return phrase[-1] if is_object and len(phrase) <= 3 else phrase[0]


def _plural_verb(words: list[Word]) -> bool:
    return any(w.lower in _PLURAL_VERBS for w in words)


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
