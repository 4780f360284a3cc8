"""The names in a text, found by one quick pass and with no parsing."""

import re

from memdash.extract.verbs import FORMS
from memdash.text import STOP_WORDS

_WORD = r"(?:[A-ZÀ-ÞΑ-ΩА-Я]|[a-z]++(?=[A-Z_\d]|(?:[-./][a-z]*+){1,4}\d))\w*+(?:[-./:@+&]\w++)*+"
_NAME = re.compile(rf"`[^`\n]{{1,80}}`|(?<![\w'’./-]){_WORD}(?: (?!I\b){_WORD})*(?: \d[\d.]*\b)?")
_VERB_AHEAD = re.compile(r"['’]s\b| (?:ha[sd]|is|\w+(?:s|ed))\b")
_OPENERS = STOP_WORDS | frozenset("thanks hi hey hello yes yeah ok okay oh wow sorry let".split())


def names_in(text: str) -> list[str]:
    """Capitalised phrases and identifiers. A capital that only opens a sentence makes no name.

    >>> names_in("The Atlas launch is on node-44. Sounds good. Marlin uses `libfoo`.")
    ['Atlas', 'node-44', 'Marlin', 'libfoo']
    """
    found = []
    for match in _NAME.finditer(text):
        name = match[0].strip("`")
        first, _, rest = name.partition(" ")
        if not rest and first.istitle() and first.lower() in _OPENERS:
            continue
        before = text[max(match.start() - 2, 0) : match.start()]
        opens = "\n" in before or before.strip()[-1:] in ".!?:*-#"
        if first == "I" or (opens and first.istitle() and _is_common(first.lower(), rest)):
            name = "" if rest.isdigit() else rest
        elif opens and not rest and name.isalpha() and name.istitle():
            name = name if _VERB_AHEAD.match(text, match.end()) else ""
        if name.strip():
            found.append(name)
    return found


def _is_common(word: str, rest: str) -> bool:
    return word in _OPENERS or (word in FORMS and not rest) or word.endswith("ed")
