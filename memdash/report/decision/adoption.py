"""How to put a set-up into an agent: with memdash, or with the provider's own setting."""

from dataclasses import dataclass
from statistics import median

from memdash.decision.points import Point
from memdash.decision.rule import TIE, Decision
from memdash.replay.spec import CORRECTIONS, SINGLES, Spec, portable
from memdash.report.decision.words import figures_of

_FOR_COMPARISONS = ("budget", "protocol", "context_limit", "hindsight")
_CACHING = {
    "off": "Prompt caching would not lower its bill.",
    "system": "To get this bill, cache the system prompt alone.",
    "all": "To get this bill, cache the whole prompt.",
    "repeated": "To get this bill, cache only what the next request will repeat.",
}
_LOOP = """\
from memdash import AgentMemory

memory = AgentMemory({arguments})  # one for each conversation

# Show it every turn, in order, once the turn has been answered.
memory.observe("user", "Where is order A-1042?", role="user")
memory.observe("find_order", "A-1042 ships on Friday.", role="tool")

# Send these lines in place of the history, and then the message.
lines = memory.recall("When does A-1042 ship?")
"""
# The fields are those of Anthropic's Python SDK, in BetaClearToolUses20250919EditParam.
_CLEARING = """\
client.beta.messages.create(
    **request,
    betas=["context-management-2025-06-27"],
    context_management={{"edits": [{{
        "type": "clear_tool_uses_20250919",
        "trigger": {{"type": "input_tokens", "value": {trigger}}},
        "clear_at_least": {{"type": "input_tokens", "value": {batch}}},
    }}]}},
)
"""


@dataclass(frozen=True)
class Step:
    explanation: str
    code: str = ""  # Python


def adoption(decision: Decision, *, text: bool = True) -> list[Step]:
    """The steps that adopt the choice; none if there is no choice.

    Without `text` the corrections are left out, since they name things in the conversations.
    """
    if not (choice := decision.choice):
        return []
    caching = _CACHING[choice.bill.caching]
    if not choice.set_up.budget:
        return [Step(f"Send the whole conversation with every request. {caching}")]
    spec = portable(decision.sweep.spec)
    names = [name for name in SINGLES if name not in _FOR_COMPARISONS]
    names += dict(CORRECTIONS) if text else ()
    changed = [name for name in names if getattr(spec, name) != getattr(Spec, name)]
    arguments = [f'"{choice.set_up.memory}"', f"budget={choice.set_up.budget}"]
    arguments += [f"{name}={getattr(spec, name)!r}" for name in changed]
    loop = Step(
        f"This gives your agent the very contexts that were tested. {caching}",
        _LOOP.format(arguments=", ".join(arguments)),
    )
    return [loop, *_by_the_provider(choice, decision)]


def _by_the_provider(choice: Point, decision: Decision) -> list[Step]:
    """Anthropic clears tool results itself, which is worth knowing whenever that would do."""
    proven = (each for each in decision.affordable if decision.proven(each))
    point = next((each for each in (choice, *proven) if each.set_up.memory == "clearing"), None)
    history = decision.history
    if not point or (history and not history.excluded and point.usd * (1 + TIE) > history.usd):
        return []
    # The provider counts the whole request, in its own tokens.
    logs = [trial.log for trial in decision.sweep.trials[(history or point).set_up]]
    system = median(int(log.requests.system[0]) for log in logs if len(log.requests))
    scales = [log.recorded.fit.scale for log in logs if log.recorded and log.recorded.fit]
    budget = (point.set_up.budget or 0) * median(scales or [1])
    lead = "Or let Anthropic's API do it."
    if point is not choice:
        lead = f"{figures_of(point, decision)} would do too, and Anthropic's API has it built in."
    code = _CLEARING.format(trigger=_rounded(system + budget), batch=_rounded(budget / 4))
    return [
        Step(
            f"{lead} Its trigger counts the system prompt and tools as well. It keeps the last "
            "three results and never drops other turns, so its bill can differ from this one.",
            code,
        )
    ]


def _rounded(tokens: float) -> int:
    return max(int(float(f"{tokens:.2g}")), 1)
