"""The ladder in sentences, rows and JSON."""

from memdash.english.counts import counted
from memdash.report.style import label
from memdash.report.tables import points_text
from memdash.scoring.summary import paired, ranking
from memdash.studies.ladder import Gain, Ladder, paired_outdated

OUTDATED = "Outdated value sent"
OUTDATED_MEANING = (
    f"{OUTDATED}: of the questions about something that changed, those whose prompt still held "
    "the old value."
)
EXPLANATION = (
    "Each step adds one part to the step before, at the same budget and on the same questions. "
    "A change whose 95% interval includes zero may be chance."
)


def ladder_rows(ladder: Ladder) -> list[dict[str, str]]:
    rows = []
    for step in ladder.steps:
        row = {"Step": label(step.memory), "Adds": step.adds.capitalize()}
        row["Evidence found"] = str(step.evidence)
        row["Points gained (95% interval)"] = _gain_text(step.gain)
        if step.outdated.total:
            row |= {OUTDATED: str(step.outdated), "Change": _gain_text(step.outdated_change)}
        rows.append(row)
    return rows


def ladder_document(ladder: Ladder | None) -> list[dict[str, object]]:
    """The steps as JSON. Rates and gains are shares of 1."""
    return [
        {
            "step": step.part,
            "memory": step.memory,
            "evidence_found": step.evidence.share,
            "gain": step.gain and step.gain.share,
            "interval": step.gain and step.gain.interval,
            "outdated_sent": step.outdated.share,
            "outdated_change": step.outdated_change and step.outdated_change.share,
            "outdated_interval": step.outdated_change and step.outdated_change.interval,
        }
        for step in (ladder.steps if ladder else ())
    ]


def _gain_text(gain: Gain | None) -> str:
    return points_text(gain.share, gain.interval) if gain else "–"


def ladder_finding(ladder: Ladder) -> str:
    """What the graph adds to ranked search, on both measures. Empty unless the graph leads."""
    run, ranked, graph = ladder.asked, ladder.steps[1], ladder.steps[-1]
    if ranking(run, "evidence")[0].memory != graph.memory:
        return ""
    opening = (
        f"{label(ranked.memory)} (keywords, weighed by neighbours, speakers, dates and recency) "
        f"gets {ranked.evidence.percent} with no graph"
    )
    added = "no evidence"
    if ranked.evidence.hits < graph.evidence.hits:
        test = paired(ladder.whole, graph.memory, ranked.memory, "evidence")
        points = round(100 * test.difference)
        added = counted(points, "point") if points else "under 1 point"
        added += ", which may be chance" * test.too_close
    return f"{opening}. The graph itself adds {added}.{_outdated_sentence(ladder)}"


def _outdated_sentence(ladder: Ladder) -> str:
    ranked, graph = ladder.steps[1], ladder.steps[-1]
    if not graph.outdated.total:
        return ""
    ours, theirs = graph.outdated.hits, ranked.outdated.hits
    test = paired_outdated(ladder.whole, graph.memory, ranked.memory)
    doubt = ", which may be chance" if test.too_close and ours != theirs else ""
    return (
        f" Of {counted(graph.outdated.total, 'question')} about a change, it sends an outdated "
        f"value for {ours:,}, and {label(ranked.memory)} for {theirs:,}{doubt}."
    )
