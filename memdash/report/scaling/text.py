"""How prompts and recall times grow with the conversation, in figures and sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from memdash.replay.spec import Spec
from memdash.report.findings import Finding, milliseconds
from memdash.report.style import label
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import is_ceiling
from memdash.studies.scaling import Growth, Latency

_METHOD = "Measured on a generated conversation: one fact, then small talk, then a question."


@dataclass(frozen=True)
class Curve:
    """One memory's measurements, shortest conversation first."""

    memory: str
    points: tuple[Growth, ...]

    @property
    def tokens(self) -> int:
        return self.points[-1].tokens

    @property
    def factor(self) -> float:
        return self.tokens / max(self.points[0].tokens, 1)

    @property
    def found(self) -> Rate:
        return Rate.of(point.evidence_found for point in self.points)


def curves(points: Sequence[Growth], up_to: int | None = None) -> list[Curve]:
    kept = [point for point in points if up_to is None or point.filler_turns <= up_to]
    return [
        Curve(memory, tuple(point for point in kept if point.memory == memory))
        for memory in dict.fromkeys(point.memory for point in kept)
    ]


def growth_finding(measured: Sequence[Curve], spec: Spec) -> Finding:
    ranked = [curve for curve in measured if not is_ceiling(curve.memory)] or list(measured)
    most = max(ranked, key=lambda curve: curve.tokens)
    first, last = most.points[0].filler_turns, most.points[-1].filler_turns
    headline = (
        f"After {last:,} turns, {label(most.memory, spec)} sends {most.tokens:,} tokens a question"
    )
    if last > first:
        headline += f", {most.factor:,.1f} times as many as after {first:,}"
    # A small prompt that has lost the fact is no saving.
    lean = [each for each in ranked if each.points[-1].evidence_found and each.tokens < most.tokens]
    if lean:
        fewest = min(curve.tokens for curve in lean)
        names = [label(curve.memory, spec) for curve in lean if curve.tokens == fewest]
        verb = "needs" if len(names) == 1 else "need"
        who = " and ".join(names) if len(names) < 3 else f"{len(names)} others"
        headline += f"; {who} {verb} {fewest:,}"
    return Finding(f"{headline}.", " ".join([_METHOD, *_losses(measured, spec)]))


def growth_rows(measured: Sequence[Curve], spec: Spec) -> list[dict[str, str]]:
    return [
        {
            "Memory": label(curve.memory, spec),
            "Tokens now": f"{curve.tokens:,}",
            "Growth": f"×{curve.factor:,.1f}",
            "Fact found": str(curve.found),
        }
        for curve in measured
    ]


def latency_finding(timings: Sequence[Latency], spec: Spec) -> Finding:
    if not timings:
        return Finding("No memory could be timed: every question ended in an error.")
    turns = max(each.turns for each in timings)
    longest = [each for each in timings if each.turns == turns]
    longest = [each for each in longest if not is_ceiling(each.memory)] or longest
    recall = max(longest, key=lambda each: each.median_ms)
    ingest = max(longest, key=lambda each: each.ingest_ms)
    return Finding(
        f"At {turns:,} turns the slowest recall is {label(recall.memory, spec)}: "
        f"{milliseconds(recall.median_ms)} at the median, {milliseconds(recall.p95_ms)} at the "
        "95th percentile.",
        f"The slowest to ingest is {label(ingest.memory, spec)}, at "
        f"{milliseconds(ingest.ingest_ms / turns)} a turn. Timed on this machine, warmed up, on "
        "generated conversations. The time that a model takes to read the prompt comes on top.",
    )


def _losses(measured: Sequence[Curve], spec: Spec) -> list[str]:
    sentences = []
    for curve in measured:
        if not curve.points[-1].evidence_found:
            *_, lost = takewhile(lambda point: not point.evidence_found, reversed(curve.points))
            what = f"fails ({lost.error})" if lost.error else "has lost the fact"
            sentences.append(f"{label(curve.memory, spec)} {what} by turn {lost.filler_turns:,}.")
    return sentences
