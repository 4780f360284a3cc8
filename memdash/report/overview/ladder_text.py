"""The ladder in sentences, rows and JSON."""

from memdash.report.style import label
from memdash.scoring.summary import paired, ranking
from memdash.studies.ladder import Ladder, Rung

EXPLANATION = (
    "Each step adds one part to the step before, at the same budget and on the same questions. "
    "A gain whose 95% interval includes zero may be chance."
)


def ladder_rows(ladder: Ladder) -> list[dict[str, str]]:
    return [
        {
            "Step": f"{'+ ' * bool(place)}{step.name}",
            "Adds": step.adds,
            "Evidence found": str(step.evidence),
            "Gain (95% interval)": gain_text(step),
        }
        for place, step in enumerate(ladder.steps)
    ]


def ladder_document(ladder: Ladder | None) -> list[dict[str, object]]:
    """For JSON. Rates and gains run from 0 to 1."""
    return [
        {
            "step": step.name.lower(),
            "memory": step.memory,
            "evidence_found": step.evidence.share,
            "gain": step.gain,
            "interval": step.interval,
        }
        for step in (ladder.steps if ladder else ())
    ]


def gain_text(step: Rung) -> str:
    if step.gain is None or step.interval is None:
        return "–"
    gain, low, high = (f"{round(100 * each):+d}" for each in (step.gain, *step.interval))
    return f"{gain} points ({low} to {high})".replace("-", "−")


def ladder_finding(ladder: Ladder) -> str:
    """How much of the graph's lead needs no graph. Empty unless the graph leads."""
    run, whole, ranked, graph = ladder.asked, ladder.whole, ladder.steps[1], ladder.steps[-1]
    leader, *rivals = ranking(run, "evidence")
    if leader.memory != graph.memory:
        return ""
    name, hits = label(ranked.memory), ranked.evidence.hits
    opening = f"{name} gets {ranked.evidence.percent} with no graph"
    if hits >= graph.evidence.hits:
        return f"{opening}, so the graph adds nothing here."
    test = paired(whole, graph.memory, ranked.memory, "evidence")
    rest = f"The graph itself adds {_points(test.difference)}"
    rest += ", which may be chance." if test.too_close else "."
    rival = next((each for each in rivals if each.memory != ranked.memory), None)
    if rival is None or rival.evidence.hits >= hits:
        return f"{opening}. {rest}"
    share = (hits - rival.evidence.hits) / (graph.evidence.hits - rival.evidence.hits)
    return f"{opening}: {share:.0%} of the lead over {label(rival.memory, run.spec)}. {rest}"


def _points(share: float) -> str:
    points = round(100 * share)
    return "under 1 point" if not points else "1 point" if points == 1 else f"{points} points"
