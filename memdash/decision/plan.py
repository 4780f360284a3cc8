"""Which set-ups a decision tries: the sensible memories, at budgets that suit the conversations."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE
from memdash.memories.registry import memory_kinds
from memdash.memories.setting import Summary
from memdash.replay.spec import Spec
from memdash.replay.steps import is_agent_loop
from memdash.sweep.plan import Plan
from memdash.sweep.settings import has_settings, settings_to_try, usual_summary
from memdash.text import estimate_from

# Quickest first, so that points appear early.
_SENSIBLE = (
    *("window", "clearing", "working-set", "compaction", "bm25", "rag", "hybrid"),
    *("ranked", "window+ranked", "graph", "window+graph"),
)
_STEPS = 8
_SMALLEST = 64  # tokens: two or three short turns
_WIDEST_RANGE = 128  # the largest budget over the smallest, so that a step at most doubles it
_RANGE_IN_A_LOOP = 8  # the task and the thread alone would fill any smaller budget
_ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def plan_for(
    scenarios: Sequence[Scenario],
    spec: Spec,
    pricing: Pricing,
    *,
    memories: Sequence[str] = (),
    budgets: Sequence[int] = (),
    measure: str | None = None,
) -> Plan:
    """Full history, and each of `memories` at each of `budgets`. Left empty, those are chosen.

    For logs of Claude Code or Codex, that agent's own settings are chosen in place of memories.
    The other settings come from `spec`.
    """
    require_fair(spec)
    for budget in budgets:
        replace(spec, budget=budget)  # Spec refuses one that makes no sense
    names = (BASELINE, *(memories or sensible_memories(scenarios, spec)))
    configured = not memories and has_settings(scenarios)
    usual = suitable_budgets(scenarios)[-5::2] if configured else suitable_budgets(scenarios)
    return Plan(
        spec=replace(spec, memories=tuple(dict.fromkeys(names)), budget=Spec.budget),
        budgets=tuple(sorted(set(budgets))) or usual,
        agents=tuple(pricing.agents),
        upkeep=pricing.upkeep,
        read=measure == "answered",
        configured=configured,
        settings=settings_to_try(scenarios) if configured else (),
        summary=usual_summary(scenarios) if configured else Summary(),
        may_drop=not (memories or configured),
    )


def require_fair(spec: Spec) -> None:
    if spec.protocol != "fair":
        raise MemdashError(
            "The article's protocol hands the graph its facts, so it cannot back a "
            "recommendation. Choose the fair protocol for a memo."
        )


def sensible_memories(scenarios: Sequence[Scenario], spec: Spec) -> tuple[str, ...]:
    """The memories worth trying when the user names none."""
    if has_settings(scenarios):  # their agent takes none, so these only show what one would save
        return ("clearing", "working-set")
    kinds = memory_kinds()
    has_results = any(turn.role == "tool" for each in scenarios for turn in each.turns)
    return tuple(
        name
        for name in _SENSIBLE
        if name in kinds
        and (spec.embeddings or not kinds[name].needs_embeddings)
        and (has_results or not kinds[name].is_policy)
    )


def suitable_budgets(scenarios: Sequence[Scenario]) -> tuple[int, ...]:
    """Round numbers at even ratios, from a few turns up to nearly all of a long conversation."""
    sizes = [sum(estimate_from(0, len(turn.line)) for turn in each.turns) for each in scenarios]
    # Weighted by size, since the long conversations make most of the bill.
    long = np.quantile(sizes, 0.9, weights=np.add(sizes, 1), method="inverted_cdf")
    # An agent that compacts never sends all of a long log, so its largest prompt is the limit.
    prompts = [turn.usage.prompt for each in scenarios for turn in each.turns if turn.usage]
    largest = max(0.8 * min(long, max(prompts, default=0) or long), 8)
    largest = _round(largest)
    widest = _RANGE_IN_A_LOOP if any(map(is_agent_loop, scenarios)) else _WIDEST_RANGE
    smallest = max(largest / widest, min(_SMALLEST, largest / 8))
    return tuple(sorted({_round(step) for step in np.geomspace(smallest, largest, _STEPS)}))


def _round(tokens: float) -> int:
    power = 10 ** math.floor(math.log10(tokens))
    return round(power * min(_ROUND_NUMBERS, key=lambda each: abs(each - tokens / power)))
