"""Replaces known secrets in any text, also where a memory or a view has cut them short."""

import html
import json
import re
from collections.abc import Iterable
from string import punctuation
from urllib.parse import quote

_SHORTEST_END = 4  # characters of a secret beside an ellipsis
_PIECE = re.compile(r"[A-Za-z0-9]{10,}")
_LOOKS_MADE = re.compile(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]")
_ELLIPSIS = re.compile(r"( ?… ?)")


class Mask:
    """Each secret keeps one number, so a reader can still tell one from another.

    >>> Mask(["tulip-88"]).apply("Log in with tulip-88, or with tuli…")
    'Log in with [secret 1], or with [secret 1]…'
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._labels: dict[str, str] = {}
        self._spellings: dict[str, str] = {}  # in lower case, as a graph may change a name's case
        self._ends: dict[str, list[str]] = {}  # the spellings, by their first and last characters
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if secret in self._labels:
                continue
            label = self._labels[secret] = f"[secret {len(self._labels) + 1}]"
            for spelling in _spellings(secret):
                self._spellings.setdefault(spelling, label)
                for end in (spelling[:_SHORTEST_END], spelling[-_SHORTEST_END:]):
                    self._ends.setdefault(end, []).append(spelling)

    def apply(self, text: str) -> str:
        if not self._spellings:
            return text
        lowered = text.lower()
        present = sorted((s for s in self._spellings if s in lowered), key=len, reverse=True)
        for spelling in present:
            text = re.sub(_pattern(spelling), self._spellings[spelling], text, flags=re.IGNORECASE)
        text = _PIECE.sub(self._masked_piece, text)
        parts = _ELLIPSIS.split(text)
        for at in range(1, len(parts), 2):
            parts[at - 1] = self._without_start(parts[at - 1])
            parts[at + 1] = self._without_end(parts[at + 1])
        return "".join(parts)

    def undo(self, text: str) -> str:
        """The text with each mask replaced by the secret that it stands for."""
        secrets = {label: secret for secret, label in self._labels.items()}
        return re.sub(r"\[secret \d+\]", lambda label: secrets.get(label[0], label[0]), text)

    def _masked_piece(self, match: re.Match[str]) -> str:
        """Passages, sentences and a graph's names can all hold a part of a long key."""
        piece = match[0].lower()
        spellings = self._spellings.items() if _LOOKS_MADE.search(match[0]) else ()
        return next((label for spelling, label in spellings if piece in spelling), match[0])

    def _without_start(self, text: str) -> str:
        """The text, with the start of a secret masked if it ends in one."""
        for size in range(min(len(text), 200), _SHORTEST_END - 1, -1):
            cut = text[-size:].lower()
            for spelling in self._ends.get(cut[:_SHORTEST_END], ()):
                if spelling.startswith(cut):
                    return text[:-size] + self._spellings[spelling]
        return text

    def _without_end(self, text: str) -> str:
        """The text, with the end of a secret masked if it starts with one."""
        for size in range(min(len(text), 200), _SHORTEST_END - 1, -1):
            cut = text[:size].lower()
            for spelling in self._ends.get(cut[-_SHORTEST_END:], ()):
                if spelling.endswith(cut):
                    return self._spellings[spelling] + text[size:]
        return text


def _spellings(secret: str) -> set[str]:
    """As it is, and as JSON, HTML and a URL write it. A private key is masked line by line."""
    lines = secret.split() if "\n" in secret else [secret, " ".join(secret.split())]
    lines.append(lines[0].strip(punctuation))  # a graph's name leaves off a closing "!"
    plain = {*lines, *(json.dumps(s, ensure_ascii=a)[1:-1] for s in lines for a in (True, False))}
    escaped = (html.escape(each, quote=quotes) for each in plain for quotes in (True, False))
    in_url = (quote(line, safe="", errors="replace") for line in lines)
    return {each.lower() for each in (*plain, *escaped, *in_url) if len(each) >= _SHORTEST_END}


def _pattern(spelling: str) -> str:
    """A word or a number is masked only where it stands alone, which it does after a JSON \\n."""
    if not (spelling.isalpha() or spelling.isdigit()):
        return re.escape(spelling)
    return rf"(?:(?<![a-z0-9])|(?<=\\[nt])){re.escape(spelling)}(?![a-z0-9])"
