"""The ids, paths, symbols and figures in an agent's log, and the history of each."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from memdash.core import Turn
from memdash.retrieval.column import Column
from memdash.text import terms

_LONGEST = 200  # characters; a longer run is data
_ESCAPE = re.compile(r"\\[ntr]|^ *\d+[→\t:]", re.MULTILINE)  # and the numbers of listed lines
_RUN = re.compile(
    r"""(?:(?P<key>\b\w{1,40}+)"?: ["\[]*+|(?P<defines>\b(?:def|class|function|const|fn|type) ))?"""
    r"""(?P<run>[~./]{0,3}\w[\w.@/-]*+)(?P<is_key>":)?"""
)
_MARK = re.compile(r"[\d_/@]|\w[.-]\w|[a-z][A-Z]|[A-Z]{5}")
_FILE = re.compile(r".*\w\.[a-z]{1,5}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d+(?:st|nd|rd|th)")
_NUMBER = re.compile(r"[\d.]+")
_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")

KINDS = ("path", "file", "address", "date", "number", "round_number", "code", "symbol", "compound")


class History(NamedTuple):
    """What is known of one identifier. Turns are counted from 0 as they arrive."""

    kind: int  # its place in KINDS
    shape: int  # the same for "AB12" and "XY34"
    length: float
    first_turn: int
    last_turn: int = 0
    last_call: int = -1  # the last turn that passed it to a tool
    last_said: int = -1  # the last turn that had it in its words to or from the user
    turns: int = 0
    calls: int = 0
    by_user: int = 0
    by_assistant: int = 0
    by_tool: int = 0
    coined: bool = False  # the agent wrote it first
    defined: bool = False
    crowd: float = 0  # the logarithm of how many identifiers its first turn had
    named_id: bool = False  # it stood under a key such as "order_id"
    follows: int = -1  # the identifier of the same shape just before it, where it first stood


_COLUMN = {name: at for at, name in enumerate(History._fields)}


class Identifiers:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.by_row: list[tuple[int, ...]] = []
        self.by_term: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self.rows_by_turn: dict[int, range] = {}
        self.turns = 0
        self.sighted, self.sighted_in = array("q"), array("q")  # an identifier, and its row
        self._histories = Column(np.float32, len(History._fields))
        self._shapes: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, turn: Turn, texts: list[str]) -> None:
        """Takes the next turn, with the text of each of its passages."""
        now, first_row = self.turns, len(self.by_row)
        self.turns += 1
        self.rows_by_turn[turn.number] = range(first_row, first_row + len(texts))
        found = [sightings(text) for text in texts]
        crowd = math.log1p(len({name for each in found for name in each}))
        latest: dict[int, int] = {}  # by shape
        marked: dict[str, list[int]] = {"defined": [], "named_id": []}
        for row, names in enumerate(found, first_row):
            for name, mark in names.items():
                if name not in self.numbers:
                    self._introduce(name, turn, now, crowd, latest)
                if mark:
                    marked[mark].append(self.numbers[name])
            self.by_row.append(tuple(map(self.numbers.__getitem__, names)))
            self.sighted.extend(self.by_row[-1])
            self.sighted_in.extend([row] * len(names))
        if self:
            self._note_use(turn, now, first_row)
            for mark, numbers in marked.items():
                self.history(mark)[numbers] = 1

    def history(self, field: str) -> np.ndarray:
        """One field of `History`, for every identifier."""
        return self._histories.values[:, _COLUMN[field]]

    def known_in(self, text: str) -> list[int]:
        return [self.numbers[name] for name in sightings(text) if name in self.numbers]

    def _introduce(
        self, name: str, turn: Turn, now: int, crowd: float, latest: dict[int, int]
    ) -> None:
        number = self.numbers[name] = len(self)
        kind = _kind_of(name)
        shape = self._shapes.setdefault(_shape_of(name, kind), len(self._shapes))
        self._histories.append(
            History(
                kind=KINDS.index(kind),
                shape=shape,
                length=math.log(len(name)),
                first_turn=now,
                coined=bool(turn.calls) or turn.role == "assistant",
                crowd=crowd,
                follows=latest.get(shape, -1),
            )
        )
        latest[shape] = number
        for term in dict.fromkeys(terms(name.rpartition("/")[2])):
            self.by_term[term].append(number)

    def _note_use(self, turn: Turn, now: int, first_row: int) -> None:
        seen = list({number for row in self.by_row[first_row:] for number in row})
        self.history("last_turn")[seen] = now
        self.history("turns")[seen] += 1
        if turn.role == "tool":
            self.history("by_tool")[seen] += 1
            return
        said = self.known_in(turn.text) if turn.calls else seen
        is_agent = bool(turn.calls) or turn.role == "assistant"
        self.history("by_assistant" if is_agent else "by_user")[said] += 1
        self.history("last_said")[said] = now
        called = self.known_in(" ".join(call.arguments for call in turn.calls))
        self.history("calls")[called] += 1
        self.history("last_call")[called] = now


@lru_cache(maxsize=1 << 12)  # fields are read again for each request
def sightings(text: str) -> Mapping[str, str]:
    """A text's identifiers in order, each with "defined", "named_id" or no mark."""
    found: dict[str, str] = {}
    for key, defines, run, is_key in _RUN.findall(_ESCAPE.sub(" ", text)):
        mark = "defined" if defines else "named_id" if key[-2:].lower() == "id" else ""
        for name in _names_in(run):
            if not is_key or _kind_of(name) != "symbol":
                found[name] = mark or found.get(name, "")
    return found


@lru_cache(maxsize=1 << 16)
def _names_in(run: str) -> tuple[str, ...]:
    run = run.rstrip("./-").removeprefix("./")
    if not 3 <= len(run) <= _LONGEST or not _MARK.search(run):
        return ()
    if "." in run and _kind_of(run) in ("symbol", "compound"):  # "self.page_size"
        return tuple(part for part in run.split(".") if len(part) > 3 and _MARK.search(part))
    return (run,)


@lru_cache(maxsize=1 << 16)
def _kind_of(name: str) -> str:
    if "@" in name or name.startswith("//"):
        return "address"
    if _DATE.fullmatch(name):
        return "date"
    if _NUMBER.fullmatch(name):
        return "number" if len(name.replace(".", "").strip("0")) > 2 else "round_number"
    if _FILE.fullmatch(name) and not name.startswith(("self.", "this.")):
        return "path" if "/" in name else "file"
    if "/" in name:
        return "path" if name[0] in "~./" else "compound"
    if _DIGITS.search(name) or (name.isupper() and name.isalpha()):
        return "code"
    return "compound" if "-" in name else "symbol"


def _shape_of(name: str, kind: str) -> str:
    if kind != "code":
        return kind + name.rpartition(".")[2] * (kind in ("path", "file"))
    return f"code {len(name)}" if name.isalnum() else _DIGITS.sub("0", _LETTERS.sub("a", name))
