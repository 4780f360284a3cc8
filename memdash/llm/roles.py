"""The four jobs that a model can take over from the rules: their prompts and their replies."""

import re
from collections import deque
from collections.abc import Sequence
from datetime import date
from typing import Any, cast

from pydantic import Field

from memdash.core import Fact, ItemError, Lesson, Reflection, Turn
from memdash.llm.messages import Request, Shape
from memdash.llm.meter import Meter
from memdash.llm.model import Model
from memdash.text import estimate_tokens

_EARLIER_TURNS = 2  # enough to resolve a pronoun or a short reply
_EARLIER_CHARACTERS = 600

_READ = """Answer the question from the context alone. Where lines conflict, the later one holds, \
unless the question asks about the past. A line such as [2024-05-08] dates the lines after it.
Reply in JSON: {"answer": ["..."]}. Give the shortest phrase that answers, in the context's own \
words. Give several only if the question asks for several, and none if the context does not say."""

_EXTRACT = """List the facts that the last message asserts. Questions, proposals, guesses and \
small talk assert none. Earlier messages only explain pronouns and short replies.
Reply in JSON: {"facts": [{"subject": "...", "predicate": "...", "object": "...", \
"negated": false}]}. Write names in full, and the speaker's name for "I". A predicate is a short \
present-tense relation such as OWNED_BY, USES or DEPENDS_ON. "negated" is true when the message \
denies or withdraws the fact."""

_SUMMARISE = """Shorten these lines of a conversation to the length given. Keep decisions, rules, \
names and numbers in their own words, with who said them. Keep only the latest of conflicting \
values. Drop repetition and small talk.
Reply in JSON: {"lines": ["..."]}, one short statement in each line, oldest first."""

_REFLECT = """Review an agent's numbered episodes. State the lessons that should guide it later: \
preferences it was told, and rules that several episodes show. Don't repeat a known rule. If \
episodes contradict one, give the corrected rule and copy the old one into "replaces".
Reply in JSON: {"lessons": [{"text": "...", "reason": "...", "episodes": [1], "replaces": null}], \
"gaps": ["..."]}. "episodes" are the numbers that support the lesson. "gaps" are things that the \
agent still needs to find out. Either list may be empty."""


def _at_most(items: int) -> Any:
    """Stops a looping model on servers that enforce schemas. A longer list is not an error."""
    return Field(json_schema_extra={"maxItems": items})


class _Answer(Shape):
    answer: list[str] = _at_most(12)


class _Triple(Shape):
    subject: str
    predicate: str
    object: str
    negated: bool


class _Facts(Shape):
    facts: list[_Triple] = _at_most(12)


class _Summary(Shape):
    lines: list[str]


class _Lesson(Shape):
    text: str
    reason: str
    episodes: list[int] = _at_most(30)
    replaces: str | None


class _Review(Shape):
    lessons: list[_Lesson] = _at_most(6)
    gaps: list[str] = _at_most(4)


class _Role:
    def __init__(self, model: Model, meter: Meter) -> None:
        self._model, self._meter = model, meter

    def _ask(self, request: Request) -> Shape:
        reply = self._model(request)
        self._meter.input_tokens += reply.input_tokens
        self._meter.output_tokens += reply.output_tokens
        if reply.problem:
            raise ItemError(f"The {request.role} model {reply.problem}.")
        return request.parse(reply.text)


class ModelReader(_Role):
    def read(
        self,
        question: str,
        lines: Sequence[str],
        options: Sequence[str] = (),
        asked_on: date | None = None,
    ) -> str | tuple[str, ...] | None:
        """Answers in its own words. It is not shown `options`, which hold the right answer."""
        if not lines:
            return None
        today = (f"Today is {asked_on.isoformat()}.",) if asked_on else ()
        content = "\n".join(("Context:", *lines, "", *today, f"Question: {question}"))
        request = Request("reader", _READ, content, _Answer, 15, _Answer(answer=[]))
        values = _distinct(cast(_Answer, self._ask(request)).answer)
        return values[0] if len(values) == 1 else values or None


class ModelExtractor(_Role):
    """Stateful, as the rules are: one for each memory, fed the turns in order."""

    def __init__(self, model: Model, meter: Meter) -> None:
        super().__init__(model, meter)
        self._earlier: deque[str] = deque(maxlen=_EARLIER_TURNS)

    def extract(self, turn: Turn) -> Sequence[Fact]:
        earlier = ("Earlier messages:", *self._earlier, "") if self._earlier else ()
        content = "\n".join((*earlier, "Last message:", turn.line))
        self._earlier.append(turn.line[:_EARLIER_CHARACTERS])
        request = Request("extractor", _EXTRACT, content, _Facts, 30, _Facts(facts=[]))
        facts = (
            Fact(each.subject, predicate, each.object, turn.number, each.negated, None, turn.body)
            for each in cast(_Facts, self._ask(request)).facts
            if each.subject and each.object and (predicate := _upper_snake(each.predicate))
        )
        return tuple(dict.fromkeys(facts))


class ModelSummariser(_Role):
    def summarise(self, lines: Sequence[str], tokens: int) -> Sequence[str]:
        length = f"Length: at most {max(tokens * 2 // 3, 1)} words."
        content = "\n".join(("Lines:", *lines, "", length))
        stand_in = _Summary(lines=_newest(lines, tokens))
        request = Request("summariser", _SUMMARISE, content, _Summary, tokens, stand_in)
        return _distinct(cast(_Summary, self._ask(request)).lines)


class ModelReflector(_Role):
    def reflect(self, episodes: Sequence[Turn], rules: Sequence[str]) -> Reflection:
        known = ("Known rules:", *rules, "") if rules else ()
        numbered = (f"{episode.number}. {episode.line}" for episode in episodes)
        content = "\n".join((*known, "Episodes:", *numbered))
        request = Request("reflector", _REFLECT, content, _Review, 80, _Review(lessons=[], gaps=[]))
        review = cast(_Review, self._ask(request))
        shown = {episode.number for episode in episodes}
        lessons = (
            Lesson(
                each.text, each.reason, sources, each.replaces if each.replaces in rules else None
            )
            for each in review.lessons
            # A lesson that cites no episode that the model was shown has no support.
            if each.text and (sources := tuple(sorted(shown.intersection(each.episodes))))
        )
        return Reflection(tuple(lessons), _distinct(review.gaps))


def _distinct(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text))


def _upper_snake(predicate: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", predicate)
    return "_".join(re.findall(r"[^\W_]+", spaced)).upper()


def _newest(lines: Sequence[str], tokens: int) -> list[str]:
    kept = []
    for line in reversed(lines):
        if (tokens := tokens - estimate_tokens(line)) < 0:
            break
        kept.append(line)
    return kept[::-1]
