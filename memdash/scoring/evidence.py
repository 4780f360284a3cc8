"""What a question's evidence is, and how much of it is among some snippets."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.conversation.needs import holds
from memdash.core import Snippet, Turn
from memdash.reader.spelling import mentions
from memdash.retrieval.passages import LONGEST_WHOLE
from memdash.scoring.coverage import Coverage, squeezed
from memdash.scoring.grading import answer_values
from memdash.text import estimate_tokens, sentences, terms, words

_DISTINCTIVE_LENGTH = 20  # characters; a shorter text turns up inside other turns by chance


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrival:
    """How much of a question's evidence is in a context."""

    found: bool | None = None  # all of it; None for a question that has none
    share: float | None = None  # of its tokens
    lines: tuple[int, ...] = ()  # the indexes of the snippets that hold any of it
    missing: tuple[str, ...] = ()  # those of the question's `needs` that are not there


class Evidence:
    """One question's evidence. Make it once, and check any number of contexts against it."""

    def __init__(self, query: Query, scenario: Scenario) -> None:
        self.query, self.scenario = query, scenario
        self.needs = () if query.unanswerable else query.needs
        required = () if query.unanswerable else scenario.evidence_of(query)
        answers = (*answer_values(query.ground_truth), *query.also_accept)
        self.excerpts = [
            excerpt for label in required for excerpt in _excerpts(label, answers, query, scenario)
        ]

    @property
    def tokens(self) -> int:
        """About how many tokens the evidence takes: no smaller budget could hold it."""
        lines = (f"{each.turn.speaker}: {each.text}" for each in self.excerpts)
        return estimate_tokens("\n".join((*lines, *self.needs)))

    @property
    def turns(self) -> tuple[int, ...]:
        """The numbers of the turns that it is known to stand in."""
        return (*(each.turn.number for each in self.excerpts), *self.query.stood_in)

    def arrival(
        self, snippets: Sequence[Snippet], place_of: Callable[[int], int | None] = lambda _: None
    ) -> Arrival:
        """What of the evidence these snippets hold, from whichever turns they claim to be.

        `place_of` says where a turn may be among them, which saves a search of a long request.
        """
        if not (self.excerpts or self.needs):
            return Arrival()
        shares: list[tuple[float, int]] = []  # each with the tokens that it is a share of
        lines: set[int] = set()
        missing = []
        for excerpt in self.excerpts:
            share, holding = excerpt.arrival(snippets)
            shares.append((share, estimate_tokens(excerpt.text) or 1))
            lines.update(holding)
        for value, turn in zip_longest(self.needs, self.query.stood_in):
            likely = [at] if (at := place_of(turn)) is not None and at < len(snippets) else []
            latest_first = chain(likely, range(len(snippets) - 1, -1, -1))
            line = next((at for at in latest_first if holds(snippets[at].text, value)), None)
            shares.append((line is not None, estimate_tokens(value) or 1))
            if line is None:
                missing.append(value)
            else:
                lines.add(line)
        return Arrival(
            found=all(share == 1 for share, _ in shares),
            share=sum(share * size for share, size in shares) / sum(size for _, size in shares),
            lines=tuple(sorted(lines)),
            missing=tuple(missing),
        )

    def stale_lines(self, snippets: Sequence[Snippet]) -> tuple[int, ...]:
        """The indexes of the snippets that hold one of the question's outdated facts, whole."""
        arrivals = (excerpt.arrival(snippets) for excerpt in self._stale)
        return tuple(sorted({line for share, lines in arrivals if share == 1 for line in lines}))

    @cached_property
    def _stale(self) -> list["Excerpt"]:
        query, scenario = self.query, self.scenario
        labels = (scenario.label_by_id[fact_id] for fact_id in query.stale_fact_ids)
        return [
            excerpt
            for label in labels
            for excerpt in _excerpts(label, answer_values(label.object), query, scenario)
        ]


class Search:
    """Looks for evidence through a ranking or a store, which may be lazy and very long."""

    def __init__(self, evidence: Evidence) -> None:
        self._needs, self._excerpts = evidence.needs, evidence.excerpts

    def finds_the_rest(self, snippets: Iterable[Snippet]) -> bool:
        """Whether these snippets hold all the evidence that earlier calls left unfound."""
        pending = {excerpt: excerpt.coverage() for excerpt in self._excerpts}
        for snippet in snippets:
            for value in self._needs:
                if holds(snippet.text, value):
                    self._needs = tuple(each for each in self._needs if each != value)
            for excerpt, coverage in list(pending.items()):
                if excerpt.is_in(snippet) or (
                    excerpt.adds(snippet, coverage) and coverage.share == 1
                ):
                    del pending[excerpt]
            if not (pending or self._needs):
                break
        self._excerpts = list(pending)
        return not (pending or self._needs)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The words of a labelled turn that are evidence."""

    label: FactLabel
    turn: Turn
    text: str

    def arrival(self, snippets: Sequence[Snippet]) -> tuple[float, list[int]]:
        """The share of it that arrived, and the indexes of the snippets that brought it."""
        # Citing snippets first: they are the likely ones, and right when a sentence repeats.
        citing = [at for at, each in enumerate(snippets) if self.turn.number in each.sources]
        for indexes in (citing, range(len(snippets))):
            if (line := next((i for i in indexes if self.is_in(snippets[i])), None)) is not None:
                return 1.0, [line]
        coverage = self.coverage()
        lines = [at for at, each in enumerate(snippets) if self.adds(each, coverage)]
        return coverage.share, lines

    def is_in(self, snippet: Snippet) -> bool:
        """Verbatim, or as a citation with both ends of its triple in one sentence.

        A citation alone counts for nothing: a memory could cite every turn.
        """
        if self.text in snippet.text and self._is_verbatim(snippet):
            return True
        label = self.label
        if not (label.subject and label.object) or label.turn not in snippet.sources:
            return False
        ends = _spaced(label.subject), _spaced(label.object)
        said = map(_spaced, sentences(snippet.text))
        return any(all(end in sentence for end in ends) for sentence in said)

    def coverage(self) -> Coverage:
        return Coverage(*self._place)

    def adds(self, snippet: Snippet, coverage: Coverage) -> bool:
        """Credits the part of it that a snippet of its turn, or of no named turn, repeats."""
        if snippet.sources and self.turn.number not in snippet.sources:
            return False
        sent = squeezed(snippet.text.removeprefix(f"{self.turn.speaker}: "))
        is_usable = self._is_long and (snippet.sources or len(sent) >= _DISTINCTIVE_LENGTH)
        return bool(is_usable and sent) and coverage.add(sent)

    @cached_property
    def _place(self) -> tuple[str, tuple[int, int]]:
        body, text = squeezed(self.turn.body), squeezed(self.text)
        start = body.find(text)
        return (body, (start, start + len(text))) if start >= 0 else (text, (0, len(text)))

    @property
    def _is_long(self) -> bool:
        return len(self._place[0]) >= _DISTINCTIVE_LENGTH

    def _is_verbatim(self, snippet: Snippet) -> bool:
        """As whole words, and not as the start of another turn: "Yes" is not in "Yes, but no"."""
        said = self.text
        if self.turn.number not in snippet.sources:
            said = self.turn.body if said == self.turn.text else said
            if len(said) < _DISTINCTIVE_LENGTH:
                lines = snippet.text.splitlines()
                return any(line == said or line.endswith(f": {said}") for line in lines)
        if said not in snippet.text:
            return False
        if self.label.quote or snippet.text.endswith(f" {said}"):
            return True
        start = r"(?<!\w)" if said[0].isalnum() else ""
        end = r"(?!\w)" if said[-1].isalnum() else ""
        return bool(re.search(start + re.escape(said) + end, snippet.text))


def _excerpts(
    label: FactLabel, answers: Sequence[str], query: Query, scenario: Scenario
) -> list[Excerpt]:
    """A fact's quote; else, in a long turn, the sentences that spell the answer; else the turn."""
    turn = scenario.turn_by_number[label.turn]
    texts = [label.quote] if label.quote else []
    if not texts and len(turn.body) > LONGEST_WHOLE:
        is_set = isinstance(query.ground_truth, tuple) and len(query.ground_truth) > 1
        spellings = [(answer,) for answer in answers] if is_set else [tuple(answers)]
        cues = set(terms(f"{query.text} {label.subject or ''}"))
        texts = list(filter(None, (_sentence(turn.body, each, cues) for each in spellings)))
    return [Excerpt(label, turn, text) for text in dict.fromkeys(texts) or [turn.text or turn.body]]


def _sentence(body: str, spellings: Sequence[str], cues: set[str]) -> str | None:
    """Of the sentences that spell out a value, the first that has most of the question's words."""
    spelling_it = (
        sentence
        for sentence in sentences(body)
        if any(mentions(sentence, spelling) for spelling in spellings)
    )
    return max(spelling_it, key=lambda each: len(cues.intersection(terms(each))), default=None)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
