"""Words with one-letter tags, so that a phrase can be found by a pattern over the tags.

N name    n number    w other word    d determiner    m my, its     r pronoun
s 's      p preposition               c and, or       q who, which, that
b be      h have      o do            x modal         ! not         , comma    | clause break
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memdash.english.numbers import NUMBER_WORDS
from memdash.extract.verbs import FORMS, GERUND, PAST, PRESENT, guess_form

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
    r"\b(?:(?:last|this) (?:\w+day|tues|night|morning|afternoon|evening|week|weekend|month|year"
    r"|time|quarter|summer|winter|spring|autumn)(?:'s)?|the (?:one|person)(?= \w+ing )"
    r"|(?:a few|a couple of|\w+) \w+ ago|from (?:now|here|today)(?: on)?|(?:for|as of|right) now"
    r"|as of today|so far|as well(?! as)|after all|of course|at (?:the moment|present|last|least)"
    r"|for the record|by the way|in fact|going forward|these days|any more|heads up"
    r"|^(?:it )?turns out(?: that)?|in the end|kind of|a bit|up to(?= \d+ [a-z])"
    r"|(?<=\w )next (?:week|month|year))\b",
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
_NO_TOKEN = Token("", "", "|")


def tags_of(tokens: Sequence[Token]) -> str:
    return "".join([token.tag for token in tokens])


@lru_cache(maxsize=256)
def tokenise(sentence: str) -> tuple[Token, ...]:
    plain = sentence.replace("’", "'")
    plain = _REWRITE.sub(lambda found: _REWRITES[found[0].lower()], plain)
    plain = _ASIDE.sub(" ", plain)
    tokens = list(map(_token, _TOKEN.findall(plain)))
    if tokens:
        tokens[0] = _opening(tokens[0], (*tokens, _NO_TOKEN)[1])
    return tuple(_in_context([token for token in tokens if token.tag != _ADVERB]))


@lru_cache(maxsize=1 << 16)
def _token(text: str) -> Token:
    low = text.lower()
    if text[0] in '`"“':
        return Token(text[1:-1], low[1:-1], "N")
    if low in ("'s", "'"):
        return Token(text, low, "s")
    if _NUMBER.match(text) or low in _NUMBER_WORDS:
        return Token(text, low, "n")
    if text == "&" or _IDENTIFIER.search(text) or (text[0].isupper() and text not in ("I", "ID")):
        return Token(text.lstrip("@"), low, "N")
    if low in _TAGS:
        return Token(text, low, _TAGS[low], *FORMS.get(low, ()))
    if low.endswith("ly") and len(low) > 4 and low not in _NOUNS_IN_LY and low not in FORMS:
        return Token(text, low, _ADVERB)
    return Token(text, low, "w", *(FORMS.get(low) or guess_form(low) or ()))


def _opening(token: Token, following: Token) -> Token:
    """A sentence's first token, whose capital makes it a name only if it is used as one."""
    if token.tag != "N" or not token.text.istitle():
        return token
    lowered = _token(token.low)._replace(text=token.text)
    is_a_verb = following.low in FORMS and following.form in (PRESENT, PAST)
    is_a_subject = is_a_verb or following.tag in "sh" or following.low in ("is", "was", "will")
    if token.low in _TAGS:
        return token if token.low in ("will", "may") and is_a_subject else lowered
    if following.tag in "Nn":
        return lowered if token.low.endswith("ed") else token
    return token if is_a_subject and token.low not in FORMS else lowered


def _in_context(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        before = tokens[index - 1].tag if index else "|"
        after = tokens[index + 1] if index + 1 < len(tokens) else _NO_TOKEN
        if token.tag == "s" and _means_is(before, tokens[index + 1 :]):
            tokens[index] = Token("is", "is", "b")
        elif token.low == "that" and (before in "|,cp" or after.low == "one"):
            tokens[index] = token._replace(tag="d" if after.tag == "w" else "r")
        elif token.low == "of" and before + after.tag == "NN":  # "University of Leeds"
            tokens[index] = token._replace(tag="N")
    return tokens


def _means_is(before: str, rest: list[Token]) -> bool:
    if before in "rq|" or (rest and (rest[0].tag in "dmp!" or rest[0].low in ("been", "doing"))):
        return True
    if not rest:
        return False
    is_participle = rest[0].low in FORMS and rest[0].form in (PAST, GERUND)
    return is_participle and (len(rest) == 1 or rest[1].tag in "pdmN")
