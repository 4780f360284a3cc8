"""Words with one-letter tags, so that a phrase can be found by a pattern over the tags.

N name    n number    w other word    d determiner    m my, its     r pronoun
s 's      p preposition               c and, or       q who, which, that
b be      h have      o do            x modal         ! not         , comma    | clause break
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from memdash.english.numbers import NUMBER_WORDS
from memdash.extract.verbs import FORMS, GERUND, PAST, PRESENT, guess_form

_DOUBTFUL = "doubtful"  # the form of a name that may only be the capital of a first word
_OPENING = "opening"  # and of one that is followed as a name would be
_ADVERB = "a"  # dropped: they carry cues, which are read from the sentence, but no structure
_CLASSES = {
    "d": "the a an this these those each every all both some any another no either",
    "m": "my our your his her its their",
    "r": "i we you he she it they me us him them mine ours yours itself",
    "p": """about above across after against along among around as at before behind below beside
        between by during for from in inside into near of off on onto out outside over per through
        to toward towards under until up upon via with within without down like
        than throughout regarding despite till beyond amid beneath aboard alongside""",
    "c": "and or plus",
    "q": "who whom whose which that what where when how why",
    "b": "am is are was were be been being",
    "h": "has have had having",
    "o": "do does did doing",
    "x": "will shall can could would should might may must",
    "!": "not never",
    ",": ",",
    "|": "; : ( ) — – - … so but because since although though while whereas if",
    _ADVERB: """also now just still already always often sometimes again too very quite rather only
        even ever then here there today tonight yesterday instead anyway anymore please yes yeah
        yep ok okay oh well hey hi wow btw fyi however meanwhile otherwise indeed soon once away
        almost roughly together therefore thanks sorry super pretty afterwards oops neither
        kinda yet myself ourselves
        whenever aside forever overnight ahead abroad lately altogether""",
}
_TAGS = {word: tag for tag, listed in _CLASSES.items() for word in listed.split()}
_NOUNS_IN_LY = frozenset(
    "family supply assembly anomaly reply ally rally july italy belly daily weekly monthly "
    "nightly hourly quarterly yearly early friendly".split()
)
_NUMBER_WORDS = NUMBER_WORDS.keys() - {"one"}  # as often a pronoun
_ASIDE = re.compile(
    r"\b(?:last (?:\w+day|mon|tues?|fri|sat|summer|winter|spring|autumn)"
    r"|(?:last|this|every|each) (?:night|morning|afternoon|evening|week|weekend|month"
    r"|year|time|quarter|cycle|day)(?:'s)?|the (?:one|person)(?= \w+ing )"
    r"|(?:an?|a few|a couple of|\w+) \w+ ago|from (?:now|here|today)"
    r"(?: on)?|(?:for|as of|right|by) now|as of today|so far|as well(?! as)|after all|of course"
    r"|at (?:the moment|present|last|least)|for the record|by the way|in fact|going forward"
    r"|last(?= (?:done|\w+ed) (?:by|on|in))|(?:all )?the way"
    r"|these days|any more|^next (?:week|month|quarter|year)(?= (?-i:[A-Z]|the ))"
    r"|up to(?= [£$€]?\d+ (?!an? |per )[a-z])|heads up"
    r"|^(?:it )?turns out(?: that)?|in the end|kind of|a bit)\b",
    re.IGNORECASE,
)
_REWRITES = {
    "can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'ll": " will",
    "'re": " are", "'ve": " have", "'m": " am", "'d": " would", "no longer": "not",
    "as well as": "and", "gonna": "going to", "'cause": " because",
    "instead of": "; not", "rather than": "; not",
    "is the one who": "", "is the person who": "",
    "takes place": "is held", "take place": "be held",
    "in favour of": "for", "in favor of": "for",
}  # fmt: skip
_REWRITE = re.compile(rf"(?:{'|'.join(_REWRITES)})\b", re.IGNORECASE)
_RATE = re.compile(r"(\d(?: [a-z]+)?) (?:every|each) (?=(?:day|week|month|quarter|year)\b)")
_TOKEN = re.compile(
    r"""`[^`\n]{1,80}`|["“][^"“”\n]{1,80}["”]|https?://\S+[\w/]
    |(?:[£$€¥#@/~]|(?<=\s)-(?=\d))?\w+(?:[-./:@+&]\w+|,\d{3}\b|'(?!s\b)\w+)*(?:%|\+\+|\#)?|'s\b|(?<=s)'(?=\s)
    |[,;:()—–&…]|(?<=\s)-(?=\s)""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[£$€¥#~-]?\d")
_IDENTIFIER = re.compile(r"[\d_/@]|\w\.\w|[a-z][A-Z]")


class Token(NamedTuple):
    text: str
    low: str
    tag: str
    verb: str = ""  # the base form, if it can be a verb
    form: str = ""


Phrase = tuple[Token, ...]
_tag = attrgetter("tag")
_NO_TOKEN = Token("", "", "|")


def tags_of(tokens: Sequence[Token]) -> str:
    return "".join(map(_tag, tokens))


def is_name(token: Token) -> bool:
    return token.tag == "N" and token.form != _DOUBTFUL


def only_opens(token: Token) -> bool:
    """Whether its capital may be just that of a sentence's first word."""
    return token.form in (_DOUBTFUL, _OPENING)


@lru_cache(maxsize=256)
def tokenise(sentence: str) -> tuple[Token, ...]:
    plain = sentence.replace("’", "'")
    plain = _REWRITE.sub(lambda found: _REWRITES[found[0].lower()], plain)
    plain = _ASIDE.sub(" ", _RATE.sub(r"\1 a ", plain))
    tokens = list(map(_token, _TOKEN.findall(plain)))
    for index, token in enumerate(tokens):
        if not index or (tokens[index - 1].text == ":" and token.low in _TAGS):
            tokens[index] = _opening(token, tokens[index + 1] if index + 1 < len(tokens) else None)
    return tuple(_in_context([token for token in tokens if token.tag != _ADVERB]))


@lru_cache(maxsize=1 << 16)
def _token(text: str) -> Token:
    low = text.lower()
    if text[0] in '`"“':
        return Token(text[1:-1], low[1:-1], "N")
    if low in ("'s", "'"):
        return Token(text, low, "s")
    if text in ("ID", "IDs"):
        return Token(text, low, "w")
    if _NUMBER.match(text) or low in _NUMBER_WORDS:
        return Token(text, low, "n")
    if text == "&" or _IDENTIFIER.search(text) or (text[0].isupper() and text != "I"):
        return Token(text.lstrip("@"), low, "N")
    if low in _TAGS:
        return Token(text, low, _TAGS[low], *FORMS.get(low, ()))
    if low.endswith("ly") and len(low) > 4 and low not in _NOUNS_IN_LY and low not in FORMS:
        return Token(text, low, _ADVERB)
    return Token(text, low, "w", *(FORMS.get(low) or guess_form(low) or ()))


@lru_cache(maxsize=1 << 12)
def _opening(token: Token, following: Token | None) -> Token:
    """A sentence's first token, whose capital need not make it a name."""
    if token.tag != "N" or not (token.text.istitle() or token.low == "ok"):
        return token
    lowered = _token(token.low)._replace(text=token.text)
    if lowered.tag != "w":
        leads = following and (following.tag in "bhsn" or _is_finite(following))
        first_name = token.low in ("will", "may") and leads
        adverb_or_name = token.low not in _TAGS and following and following.tag in "wbhs"
        return token if first_name or adverb_or_name else lowered
    if following and following.tag in "Nn" and not token.low.endswith("ed"):
        return token
    if token.low in FORMS or token.low.endswith("ed"):
        return lowered
    if following and (
        following.tag in "sh" or following.low in ("is", "will") or _is_finite(following)
    ):
        return token._replace(form=_OPENING) if token.text.isalpha() else token
    return token._replace(form=_DOUBTFUL)


def _is_finite(token: Token) -> bool:
    return token.low in FORMS and token.form in (PRESENT, PAST)


def _in_context(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        before = tokens[index - 1].tag if index else "|"
        after = tokens[index + 1] if index + 1 < len(tokens) else _NO_TOKEN
        if token.tag == "s" and _means_is(before, tokens[index + 1 :]):
            tokens[index] = Token("is", "is", "b")
        elif token.low == "that" and (before in "|,cp" or after.low == "one"):
            tokens[index] = token._replace(tag="d" if after.tag == "w" else "r")
        elif (token.low == "may" and "n" in (before, after.tag)) or (
            token.low == "of" and before + after.tag == "NN" and tokens[index - 1].text.istitle()
        ):  # "3 May", and "University of Leeds"
            tokens[index] = token._replace(tag="N")
    return tokens


def _means_is(before: str, rest: list[Token]) -> bool:
    if before in "rq|":
        return True
    if not rest or (rest[0].tag == "b" and rest[0].low not in ("been", "being")):
        return False
    if rest[0].tag in "dmpb!" or rest[0].low == "doing":
        return True
    is_participle = rest[0].low in FORMS and rest[0].form in (PAST, GERUND)
    return is_participle and (len(rest) == 1 or rest[1].tag in "pdmN")
