"""Keeps a conversation's sentences, and scores each new one against those that it may outdate."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice

from memdash.core import Turn
from memdash.english.tone import Tone
from memdash.retrieval.passages import LONGEST_WHOLE, Span
from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.updates.claims import Claim, read_claim
from memdash.retrieval.updates.features import Features, of_the_new, of_the_pair, rival_values
from memdash.retrieval.updates.model import load_scorer
from memdash.text import SENTENCE_END

MoreFeatures = Callable[[Claim, Claim], Features]

_BY_TERM, _BY_KIND, _LATEST = 4, 5, 2  # how many open claims each look-up brings
_MOST_CANDIDATES = 10
_BUSY, _MOST_WHEN_BUSY = 100, 4  # among so many open claims, only a close match can be meant
_IN_MIND = 40  # turns; an older claim is a candidate only if it shares a word
_PULL_OF_A_KIND, _LEAST_PULL = 0.3, 1.0
_SUSPECT = 0.02  # a later sentence with this chance of being an update is worth sending
_CROWD = 40  # claims; more say no more
_EVERYDAY_WEIGHT = 0.3


class Updates:
    """Holds the sentences that a later one could still outdate. `model` names a set of weights."""

    def __init__(self, model: str = "words") -> None:
        self._model = model
        # By turn: each of its claims, a later one that may outdate it, and the chance of that.
        self.suspected: dict[int, list[tuple[Claim, Claim, float]]] = {}
        self._open: dict[object, dict[Claim, None]] = defaultdict(dict)  # by each of `_keys`
        self._frequency: Counter[str] = Counter()
        self._previous: Claim | None = None
        self._place = 0
        self._tone = Tone()
        self._has_calls = False

    def read(self, turn: Turn, spans: Iterable[Span]) -> list[Claim]:
        """The next turn's sentences. Ask what each has `outdated`, and then `add` it."""
        self._place += 1
        self._tone.hear(turn.text)
        claims = [read_claim(turn, span) for span in spans]
        topic = frozenset[str]().union(*(claim.topic for claim in claims))
        cues = frozenset[str]().union(*(claim.cues for claim in claims))
        for claim in claims:
            claim.place, claim.turn_topic, claim.turn_cues = self._place, topic, cues
            claim.is_loose = self._tone.is_loose
            if before := self._previous:
                claim.lead_in, claim.answers = before.topic, before.asks
            self._previous = claim
        return claims

    def observe(self, turn: Turn) -> None:
        """Reads, scores and keeps a turn's sentences, for a memory that has no facts to add."""
        self._has_calls |= bool(turn.calls)
        if self._has_calls:  # an agent's log is ranked by the use of its results
            return
        is_talk = (
            turn.role not in ("tool", "assistant")
            and len(turn.text) <= LONGEST_WHOLE
            and "```" not in turn.text
        )
        ends = [found.span() for found in SENTENCE_END.finditer(turn.text)] if is_talk else []
        starts, stops = (0, *(end for _, end in ends)), (*(at for at, _ in ends), len(turn.text))
        spans = [span for span in zip(starts, stops, strict=True) if is_talk and span[0] < span[1]]
        for claim in self.read(turn, spans):
            if claim.may_state:
                if claim.may_be_an_update and (old := self.outdated(claim)):
                    self.close(claim if is_after(old, claim) else old)
                self.add(claim)

    def outdated(
        self,
        new: Claim,
        also: Iterable[Claim] = (),
        more: MoreFeatures | None = None,
        stands: Callable[[Claim], bool] = bool,
    ) -> Claim | None:
        """The likeliest claim for this one to outdate, if it is likely enough.

        `also` has further candidates, `more` gives further features of a pair, and `stands` says
        whether a claim is still open. A candidate with a later date is the new one of its pair.
        """
        olds = list(dict.fromkeys((*self._candidates(new), *also)))
        for old in olds:
            if not stands(old):
                self.close(old)
        olds = list(filter(stands, olds))
        pairs = [(new, old) if is_after(old, new) else (old, new) for old in olds]
        rows = self._features(pairs)
        if more:
            rows = [row | more(*pair) for row, pair in zip(rows, pairs, strict=True)]
        chances = self.chances(pairs, rows) if pairs else []
        for (before, after), chance in zip(pairs, chances, strict=True):
            if chance >= _SUSPECT:
                self.suspected.setdefault(before.turn.number, []).append((before, after, chance))
        best = max(chances, default=0)
        return olds[chances.index(best)] if best >= self.threshold else None

    @property
    def threshold(self) -> float:
        return load_scorer(self._model).threshold

    def chances(self, pairs: Sequence[tuple[Claim, Claim]], rows: list[Features]) -> list[float]:
        return load_scorer(self._model).chances(rows)

    def add(self, claim: Claim) -> None:
        self._frequency.update(claim.topic)
        for key in _keys(claim):
            self._open[key][claim] = None

    def close(self, claim: Claim) -> None:
        for key in _keys(claim):
            self._open[key].pop(claim, None)

    def _candidates(self, new: Claim) -> list[Claim]:
        """The few open claims that share most with this one: words, a field or a kind of value.

        A sentence with no value and no word of change or denial must share more than the others.
        """
        pull: dict[Claim, float] = defaultdict(float)
        for term in sorted(new.turn_topic | new.lead_in):
            weight = self._rarity((term,)) / (1 if term in new.topic else 2)
            for old in islice(reversed(self._open.get(term, ())), _BY_TERM):
                pull[old] += weight
        lookups: list[tuple[object, int]] = [(None, _LATEST)]
        lookups += ((field, _LATEST) for field in sorted(new.fields))
        lookups += ((kind, _BY_KIND) for kind in dict.fromkeys(_kinds(new)))
        for key, most in lookups:
            for old in islice(reversed(self._open.get(key, ())), most):
                if old in pull or new.place - old.place <= _IN_MIND:
                    pull[old] += _PULL_OF_A_KIND / (1 + (key == ("name",)))
        is_telling = new.values or new.announces_change or "denies" in new.cues
        is_busy = len(self._open[None]) > _BUSY
        least = _LEAST_PULL * (is_busy / 2 + (not is_telling) / 2)
        olds = sorted((o for o in pull if pull[o] >= least), key=lambda o: (-pull[o], -o.place))
        return olds[: _MOST_WHEN_BUSY if is_busy else _MOST_CANDIDATES]

    def _rarity(self, shared: Collection[str]) -> float:
        if not shared:
            return 0.0
        weights = (
            (_EVERYDAY_WEIGHT if term in EVERYDAY_TERMS else 1) / (self._frequency[term] or 1)
            for term in shared
        )
        return math.sqrt(math.fsum(weights))

    def _features(self, pairs: Sequence[tuple[Claim, Claim]]) -> list[Features]:
        """For each pair of an old and a new claim, also how it compares with the other pairs."""
        own = {new: of_the_new(new) for new in {new for _, new in pairs}}
        for new, found in own.items():
            found["new novelty"] = sum(term not in self._frequency for term in new.topic) / (
                len(new.topic) + 1
            )
            found["crowd"] = self._crowd(None)
        rows = []
        for old, new in pairs:
            rivals = rival_values(old, new)
            rows.append(of_the_pair(old, new, rivals, self._rarity) | own[new])
            for before, _ in rivals[:1]:
                rows[-1]["rival crowd"] = self._crowd((before.kind,))
                rows[-1]["rival form_crowd"] = self._crowd((before.kind, before.form))
        for name in ("shared", "shared_fields", "rival near_size", "rival figure", "rival name"):
            values = [row.get(name, 0.0) for row in rows]
            if total := sum(values):
                best, behind, of_all = max(values), f"{name} behind", f"{name} of_all"
                for row, value in zip(rows, values, strict=True):
                    row[behind], row[of_all] = best - value, value / total
        return rows

    def _crowd(self, key: object) -> float:
        """How many open claims have a key. The more there are, the less likely each is meant."""
        return math.log1p(min(len(self._open[key]), _CROWD)) / 2


def is_after(claim: Claim, other: Claim) -> bool:
    """Whether it was said later by the turns' dates, whichever of the two arrived first."""
    return bool(claim.turn.at and other.turn.at and claim.turn.at > other.turn.at)


def _keys(claim: Claim) -> Iterator[object]:
    yield None
    yield from claim.topic
    yield from claim.fields
    yield from _kinds(claim)


def _kinds(claim: Claim) -> Iterator[tuple[str, ...]]:
    for value in claim.values:
        yield (value.kind,)
        yield value.kind, value.form
