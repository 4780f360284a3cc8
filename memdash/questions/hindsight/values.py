"""The values in an agent's turn that are distinctive enough to have been remembered.

This goes by spelling alone. Whether a value really came from an earlier turn is for `making`.
"""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memdash.core import Call
from memdash.questions.hindsight.guessable import (
    is_common_knowledge,
    is_conventional,
    is_placeholder,
    is_round,
)
from memdash.text import words


class Kind(Enum):
    ID = auto()
    VERSION = auto()
    ADDRESS = auto()  # of mail, the web, a host or a street
    AMOUNT = auto()
    DATE = auto()
    FILE = auto()
    FOLDER = auto()
    NAME = auto()  # a whole argument that names something, such as a table or a branch
    SYMBOL = auto()  # a name in code
    LINE = auto()  # one that a call quotes, as an edit does


class Value(NamedTuple):
    text: str
    kind: Kind
    embedded: bool = False  # in a long text, such as a plan or a file, where examples abound


_LONGEST = 200  # characters; a longer run is data, such as base64
_LONG_TEXT = 300
_MOST_FOLDERS = 12
_RUN = re.compile(r"[$€£¥]\d[\d,]*(?:\.\d+)?|[\w~./\\][\w./\\:@%+=?&~-]*\(?")
_PLAIN_WORD = re.compile(r"[^\W\d_][a-z]*[.:?(]?")
_URL = re.compile(r"[a-z][a-z0-9+]*://\w.*")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}")
_HOST = re.compile(
    r"\d{1,3}(?:\.\d{1,3}){3}|[a-z\d-]+(?:\.[a-z\d-]+)+\.(?:com|org|net|io|dev|internal|local)"
)
_STREET = re.compile(r"\d+[A-Za-z]?,? [A-Z][\w.'-]+(?:,? [A-Z\d][\w.'-]*){1,7}")
_SEPARATOR = re.compile(r"[/\\]")
_ROOTED = re.compile(r"(?:~|\.\.?|[A-Z]:)?[/\\]")
_FILE_NAME = re.compile(
    r"[\w.-]*\w\.(?:pyi?|ipynb|[cm]?[jt]sx?|vue|svelte|html?|s?css|jsonl?|ya?ml|toml|ini|cfg|conf"
    r"|xml|mdx?|rst|txt|log|[ct]sv|sql|db|sqlite|parquet|sh|ps1|rs|go|java|kt|swift|rb|php|cs|cpp"
    r"|cc|hpp|[ch]|tf|proto|lock|pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|zip|gz|tar|pem)"
)
_PIECE = re.compile(r"\w+(?:-\w+)*")
_CODE = re.compile(r"#?(?=.{4,64}$)(?:[A-Z]{5,}|(?=.*\d)\w+(?:-\w+)*)")
_ARGUMENT_NAME = re.compile(r'[{ ,]"(\w+)":')
_VERSION = re.compile(r"v?\d+(?:\.\d+){2,}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_ARITHMETIC = re.compile(r"[\d\s.()+*/-]+")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?(?:T.*)?|\d\d?/\d\d?/\d{2,4}")
_MEASURE = re.compile(r"\d+(?:-\d+)?(?:-?[a-z]+|[KMGT]i?B?|[AP]M)(?:-[a-z]+)*|\d+[x-]\d+")
_SYMBOL = re.compile(r"_?[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|_?[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]*)+")
_SLUG = re.compile(r"[A-Za-z][A-Za-z\d]*(?:[-_./:]+[A-Za-z\d]+)+|[A-Za-z][a-z]+[A-Z]\w+")

# What the last word of an argument's name says about its value.
_ID_KEYS = frozenset("id ids uuid code ref reference number no sku token sha hash zip".split())
_NAME_KEYS = _ID_KEYS | frozenset(
    """name names key path file dir directory folder table column database index bucket queue topic
    branch tag repo repository project service app host cluster namespace pod container job user
    username account channel symbol function class module package slug handle""".split()
)
_SETTING_KEYS = frozenset(
    """limit offset timeout line lines start end range page size count length tokens ms seconds
    width height depth x y coordinate year""".split()
)


def values_in_call(call: Call) -> Iterator[Value]:
    """The distinctive values in a call's arguments. Their names are the tool's, and left out."""
    for key, text in texts_in_call(call):
        yield from _in_argument("".join(words(key)[-1:]), text.strip())


def texts_in_call(call: Call) -> Iterator[tuple[str, str]]:
    """Each string or number among a call's arguments, at any depth, with its name."""
    try:
        arguments = json.loads(call.arguments, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        arguments = call.arguments
    pending = [("", arguments)]
    while pending:
        key, item = pending.pop()
        if isinstance(item, dict):
            pending += reversed(item.items())
        elif isinstance(item, list) and not _is_checklist(key, item):
            pending += ((key, each) for each in reversed(item))
        elif isinstance(item, str):
            yield key, item


def values_in_text(text: str) -> Iterator[Value]:
    """The distinctive values in prose or code, in order."""
    for run in dict.fromkeys(_RUN.findall(text)):
        if len(run) <= _LONGEST and not _PLAIN_WORD.fullmatch(run):
            for value in _in_run(run):
                if len(text) <= _LONG_TEXT:
                    yield value
                elif value.kind is Kind.AMOUNT or not is_placeholder(value.text):
                    yield value._replace(embedded=True)


def forms_of(value: Value) -> list[str]:
    """How a value may have stood earlier, the closest first.

    An amount may have had commas or none. Of a path, an agent may have seen only the end.
    """
    text = value.text
    if value.kind is Kind.AMOUNT:
        whole, point, fraction = text.replace(",", "").partition(".")
        grouped = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
        return list(dict.fromkeys((text, grouped + point + fraction, whole + point + fraction)))
    if value.kind is not Kind.FILE:
        return [text]
    ends = (text[cut.end() :] for cut in _SEPARATOR.finditer(text, 1))
    return [text, *[end for end in ends if not is_conventional(end)][-_MOST_FOLDERS:]]


def folders_of(value: Value) -> list[str]:
    return _SEPARATOR.split(value.text)[:-1] if value.kind is Kind.FILE else []


def argument_names(call: Call) -> list[str]:
    return _ARGUMENT_NAME.findall(call.arguments)


def _is_checklist(key: str, items: list[object]) -> bool:
    """An agent sends its own to-do list again and again, and acts on nothing by doing so."""
    has_ticks = any(isinstance(item, dict) and "status" in item for item in items)
    return has_ticks and key.lower() in ("todos", "plan", "steps", "checklist")


def _in_argument(key: str, text: str) -> Iterator[Value]:
    if _DATE.fullmatch(text):
        yield Value(text, Kind.DATE)
    elif len(text) <= _LONGEST and _NUMBER.fullmatch(text):
        if key in _ID_KEYS and len(text) >= 3:
            yield Value(text, Kind.ID)
        elif key not in _SETTING_KEYS and not is_round(text):
            yield Value(text, Kind.AMOUNT)
    elif key in _ID_KEYS and _CODE.fullmatch(text):
        yield Value(text.removeprefix("#"), Kind.ID)
    elif len(text) <= _LONGEST and _ARITHMETIC.fullmatch(text) and re.search(r"[+*/]| - ", text):
        yield from (
            Value(each, Kind.AMOUNT) for each in _NUMBER.findall(text) if not is_round(each)
        )
    elif len(text) <= _LONGEST and _STREET.fullmatch(text):
        yield Value(text, Kind.ADDRESS)
    else:
        found = list(values_in_text(text))
        names = key in _NAME_KEYS and len(text) <= _LONGEST and _SLUG.fullmatch(text)
        is_file = names and _FILE_NAME.fullmatch(_SEPARATOR.split(text)[-1])
        if names and not is_file and all(each.kind is Kind.SYMBOL for each in found):
            found = [Value(text, Kind.NAME)]
        yield from found


def _in_run(run: str) -> Iterator[Value]:
    """A run is as much as has no space, quote or bracket in it."""
    called, run = run.endswith("("), run.rstrip("(.,:?=&\\")
    if run[:1] in "$€£¥":
        if not is_round(run[1:].replace(",", "")):
            yield Value(run[1:], Kind.AMOUNT)
    elif _URL.fullmatch(run):
        yield Value(run, Kind.ADDRESS)
    else:
        for part in re.split(r"[=?&]|:(?![\\/])", run):
            yield from _in_part(part, called)


def _in_part(part: str, called: bool) -> Iterator[Value]:
    if is_common_knowledge(part):
        return
    if _DATE.fullmatch(part):
        yield Value(part.partition("T")[0], Kind.DATE)
        return
    steps = [step for step in _SEPARATOR.split(part) if step.strip(".~")]
    if not steps:
        return
    if _EMAIL.fullmatch(part) or _HOST.fullmatch(part):
        yield Value(part, Kind.ADDRESS)
    elif _FILE_NAME.fullmatch(steps[-1]) and not called:
        if not is_conventional(part):
            yield Value(part.removeprefix("./"), Kind.FILE)
    elif len(steps) > 1 and "/" in part and (_ROOTED.match(part) or part.endswith("/")):
        yield Value(part.removeprefix("./").rstrip("/"), Kind.FOLDER)
    elif _VERSION.fullmatch(part):
        yield Value(part, Kind.VERSION)
    elif _NUMBER.fullmatch(part):
        if len(part) >= 5 and not is_round(part):
            yield Value(part, Kind.AMOUNT)
    else:
        for piece in _PIECE.findall(part):
            if _is_id(piece):
                yield Value(piece, Kind.ID)
            elif _SYMBOL.fullmatch(piece):
                yield Value(piece, Kind.SYMBOL)


def _is_id(piece: str) -> bool:
    digits = sum(map(str.isdigit, piece))
    if len(piece) < 5 or not digits or piece.isdigit():
        return False
    if _MEASURE.fullmatch(piece) or is_common_knowledge(piece) or _DATE.fullmatch(piece):
        return False
    return digits >= 2 or (piece.isupper() and piece.isalnum())
