"""Pick the option that the context supports best."""

from collections.abc import Sequence

from memdash.bench.spelling import joinable, mention_keys, tokens
from memdash.core import Embedder
from memdash.scenario.model import Answer
from memdash.text import terms


class RuleReader:
    def __init__(self, embedder: Embedder | None = None) -> None:
        self._embedder = embedder

    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        asked = set(terms(question))
        said = "".join(map(joinable, tokens(question)))
        for line in sorted(reversed(lines), key=lambda line: -len(asked & set(terms(line))))[:3]:
            text = "".join(map(joinable, tokens(line.partition(": ")[2] or line)))
            for option in options:
                key = mention_keys(option)[0]
                if key in text and key not in said:
                    return option
        return None
