"""What a team can change in its coding agent's configuration, in words."""

from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.english.counts import counted
from memdash.memories.agent_settings import AGENT_NAMES, CONFIG_FILES
from memdash.report.decision.words import name_of


def where_it_goes(point: Point) -> str:
    assert point.kind.setting
    agent = point.kind.setting.agent
    return f"Add this line to {CONFIG_FILES[agent]}, and start {AGENT_NAMES[agent]} again."


def setting_caveats(decision: Decision) -> list[str]:
    """What the figures of the settings rest on, and what they cannot show."""
    tried = [point.kind.setting for point in decision.points if point.kind.setting]
    notes = []
    others = [each for each in decision.points if each.excluded == "Cannot be installed"]
    best = max(filter(decision.proven, others), key=decision.saving, default=None)
    if best and decision.saving(best) > decision.margin:
        notes.append(
            "This agent cannot be given a memory. In an agent of your own, "
            f"{name_of(best, decision)} would save {decision.saving(best):.0%}, with "
            f"{best.rate.percent} of steps kept."
        )
    if (plan := decision.sweep.plan) and any(each.headroom is not None for each in tried):
        summary = plan.summary
        origin = (
            f"the median of {counted(summary.compactions, 'compaction')} in these logs"
            if summary.compactions
            else "an assumption, as these logs have no compaction"
        )
        notes.append(
            "The quality of a summary cannot be scored. It is taken to keep the task and the "
            "thread; anything else that a step needs is counted as lost, and billed as fetched "
            f"again. Each summary adds {summary.kept:,} tokens to the prompt: {origin}. So a "
            "small window can cost more: it leaves little room above the system prompt, and "
            "compacts every few steps."
        )
    if any(each.caps is not None for each in tried):
        notes.append(
            "A cap is marked only for what the agent went on to quote. It may also hide what the "
            "agent merely read, such as a failing test."
        )
    return notes
