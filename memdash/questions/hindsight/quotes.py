"""The lines that a call may be quoting from an earlier turn, as an edit quotes what it replaces."""

import re
from collections.abc import Iterator

from memdash.core import Call
from memdash.questions.hindsight.values import texts_in_call
from memdash.text import words

_SHORTEST, _LONGEST = 16, 400  # characters: shorter lines recur by chance, and longer are data
_MOST_LINES = 24  # of one argument, spread evenly
_TWO_WORDS = re.compile(r"\w\W*\s\W*\w|\w[(=]\W*\w")
_REPLACED = frozenset(("old", "original", "before", "search", "find"))  # in an argument's name
_HUNK = re.compile(r"^@@", re.MULTILINE)


def candidate_quotes(call: Call) -> Iterator[list[str]]:
    """For each argument, its distinctive lines. Of a patch, those that must already be there.

    A single line may be a command or a search that the agent thought of, so it counts only where
    it is plainly the text to replace.
    """
    for key, text in texts_in_call(call):
        lines = text.splitlines()
        if hunk := _HUNK.search(text):
            lines = [each[1:] for each in text[hunk.start() :].splitlines() if each[:1] in " -"]
        distinct = list(dict.fromkeys(filter(_is_distinctive, map(str.strip, lines))))
        is_replaced = hunk or not _REPLACED.isdisjoint(words(key))
        if len(distinct) > (0 if is_replaced else 1):
            yield distinct[:: -(-len(distinct) // _MOST_LINES)]


def _is_distinctive(line: str) -> bool:
    return _SHORTEST <= len(line) <= _LONGEST and bool(_TWO_WORDS.search(line))
