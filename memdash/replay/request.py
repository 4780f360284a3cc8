"""One request to a model. The benchmark scores it and the cost replay bills it."""

from collections.abc import Iterable, Mapping

from memdash.core import SYSTEM_LABEL, Snippet, TokenCounter, Turn, date_line
from memdash.memories.options import MemoryKind
from memdash.replay.context import Context, arrange, fit


def request_context(
    ranked: Iterable[Snippet],
    kind: MemoryKind,
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter,
) -> Context:
    """The lines that a request carries from a memory's ranking, cut to the budget."""
    return arrange(ranked, turns) if kind.uncut else fit(ranked, turns, budget, count_tokens)


def request_lines(context: Iterable[Snippet], messages: Iterable[Turn]) -> list[str]:
    """A request after its system prompt: the context, and then the messages being answered."""
    lines = [
        snippet.text
        for snippet in context
        # Every request starts with the system prompt, so a memory's own copy is left out.
        if snippet.sources or not snippet.text.startswith(SYSTEM_LABEL)
    ]
    for message in messages:
        if message.at and date_line(message.at.date()) not in lines:
            lines.append(date_line(message.at.date()))
        lines.append(message.line)
    return lines
