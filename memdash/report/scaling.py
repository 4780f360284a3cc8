"""How prompts grow with the conversation: in a sentence, rows and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import plotly.graph_objects as go

from memdash.replay.spec import Spec
from memdash.report.charts import LOG_AXIS
from memdash.report.findings import Finding
from memdash.report.style import few, label, marked, styled
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import is_ceiling
from memdash.studies.scaling import Growth

_MARKERS_A_LINE = 6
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
        headline += f"; {few(names)} {'needs' if len(names) == 1 else 'need'} {fewest:,}"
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


def growth_chart(measured: Sequence[Curve], spec: Spec, log: bool) -> go.Figure:
    figure = go.Figure()
    for index, curve in enumerate(measured):
        # Lines often coincide, so each puts its few markers in other places.
        every = max(len(curve.points) // _MARKERS_A_LINE, 1)
        offset = index * every // len(measured)
        figure.add_scatter(
            x=[point.filler_turns for point in curve.points],
            y=[point.tokens for point in curve.points],
            mode="lines+markers",
            marker_opacity=[float(place % every == offset) for place in range(len(curve.points))],
            hovertemplate="%{y:,} tokens",
            cliponaxis=False,
            **marked(curve.memory, spec, 9),
        )
    figure.update_xaxes(title_text="Turns since the fact", rangemode="tozero")
    figure.update_yaxes(title_text="Tokens a question", tickformat=",d", rangemode="tozero")
    figure.update_yaxes(LOG_AXIS if log else {})
    return styled(figure.update_layout(hovermode="x unified", showlegend=True), 300)


def _losses(measured: Sequence[Curve], spec: Spec) -> list[str]:
    sentences = []
    for curve in measured:
        if not curve.points[-1].evidence_found:
            *_, lost = takewhile(lambda point: not point.evidence_found, reversed(curve.points))
            what = f"fails ({lost.error})" if lost.error else "has lost the fact"
            sentences.append(f"{label(curve.memory, spec)} {what} by turn {lost.filler_turns:,}.")
    return sentences
