"""From a question and the lines of a context to one option, several, or none."""

from collections.abc import Sequence
from functools import cache, partial

from memdash.conversation.model import Answer
from memdash.core import Embedder
from memdash.reader.context import Context
from memdash.reader.lines import in_time_order, parse_lines
from memdash.reader.model import Weights, load_weights, weigh
from memdash.reader.options import OptionIndex
from memdash.reader.question import Question, parse_question
from memdash.reader.support import Candidate, find_candidates

Ranked = list[tuple[float, Candidate]]  # best first; of two equals, the later

_SET_MARGIN = 3.0  # how far the support for a set's other members may fall below the best


class RuleReader:
    """Picks from the options. Its caches never change an answer; use one for each thread."""

    def __init__(self, embedder: Embedder | None = None, weights: Weights | None = None) -> None:
        self._embedder = embedder
        self._weights = weights or load_weights()
        self._use(())

    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        context = self.context(question, lines, options)
        ranked = self.rank(question, context)
        if not ranked or ranked[0][0] < 0:
            return None
        top, best = ranked[0]
        chosen = [best.mention.option]
        for score, other in ranked[1:]:
            is_rival = all(map(other.mention.option.rivals, chosen))
            if is_rival and top - score < _SET_MARGIN and _joins(context.question, best, other):
                chosen.append(other.mention.option)
        return tuple(option.text for option in chosen) if len(chosen) > 1 else chosen[0].text

    def context(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Context:
        if self._options != tuple(options):
            self._use(options)
        parsed = [line for text in in_time_order(lines) for line in self._parse(text)]
        return Context(parse_question(question, self._index), parsed, self._weights.conflict)

    def rank(self, question: str, context: Context) -> Ranked:
        """Every candidate answer with its support."""
        likeness = [0.0] * len(context.lines)
        if self._embedder and context.lines:
            vectors = self._embedder.embed([question, *(line.text for line in context.lines)])
            likeness = [round(value, 4) for value in (vectors[1:] @ vectors[0]).tolist()]
        scored = [
            (round(weigh(one.signals, self._weights.support), 6), one)
            for one in find_candidates(context, likeness)
        ]
        return sorted(scored, key=lambda pair: (pair[0], pair[1].chain.places[-1]), reverse=True)

    def _use(self, options: Sequence[str]) -> None:
        self._options, self._index = tuple(options), OptionIndex(options)
        self._parse = cache(partial(parse_lines, index=self._index))


def _joins(question: Question, best: Candidate, other: Candidate) -> bool:
    """One value is the rule, unless the question or the lines say that there are several."""
    if question.past or question.choices or len(other.chain.links) > len(best.chain.links):
        return False
    if not other.mention.asserted or other.signals["withdrawn"]:
        return False
    if other.mention.option in best.line.options:
        listed = {each.option.kind for each in best.line.mentions if each.before == "and"}
        return listed >= {best.mention.option.kind, other.mention.option.kind}
    subjects = best.line.options & other.line.options
    if question.several:
        is_close = other.chain.cover >= best.chain.cover / 3
        return bool(subjects or is_close) and not other.signals["comes_before_value"]
    adds = best.line.adds or other.line.adds
    return adds and bool(subjects) and other.chain.cover >= best.chain.cover
