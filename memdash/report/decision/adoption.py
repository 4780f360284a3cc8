"""How to put a set-up into an agent: the lines for the logs' own provider or framework."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median, mode
from typing import Any

from memdash.cost.pricing import Pricing
from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.memories.agent_settings import AGENT_NAMES, CONFIG_FILES
from memdash.memories.clearing import KEEP, clear_at_least
from memdash.replay.spec import CORRECTIONS, SINGLES, Spec, portable
from memdash.replay.steps import cache_seconds, is_agent_loop
from memdash.report.decision import snippets
from memdash.report.decision.words import figures_of
from memdash.sweep.results import LOGGED

_FOR_COMPARISONS = ("budget", "protocol", "context_limit", "hindsight")
_HOUR = 3600
_CACHING = {
    "off": "Prompt caching would not lower its bill.",
    "system": "To get this bill, cache the system prompt alone.",
    "all": "To get this bill, cache the whole prompt.",
    "repeated": "To get this bill, cache only what the next request will repeat.",
}
# Agents that run no code of their user's before a request.
_PRODUCTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "opencode": "OpenCode",
    "cline": "Cline",
    "gemini-cli": "Gemini CLI",
}
_API_OF = {"claude-code": "anthropic", "codex": "openai-responses"}


@dataclass(frozen=True)
class Step:
    explanation: str
    code: str = ""


def adoption(
    decision: Decision, pricing: Pricing | None = None, *, text: bool = True
) -> list[Step]:
    """The steps that adopt the choice; none if there is no choice.

    Without `text` the corrections and the model are left out, since they may name things.
    """
    if not (choice := decision.choice):
        return []
    if setting := choice.kind.setting:
        file, agent = CONFIG_FILES[setting.agent], AGENT_NAMES[setting.agent]
        return [
            Step(f"Add this line to {file}, and start {agent} again.", choice.config_line or "")
        ]
    kind, caching = choice.kind, _CACHING[choice.bill.caching]
    if choice.set_up == LOGGED:
        return [Step("There is nothing to change: this is what your agent does today.")]
    if kind.uncut:
        return [Step(f"Send the whole conversation with every request. {caching}")]
    scenarios = decision.sweep.scenarios
    logged = _commonest(turn.model for each in scenarios for turn in each.turns)
    model = (pricing and pricing.model) or logged
    writer = _commonest(each.written_by for each in scenarios) or ""
    is_claude = "claude" in model.lower() if model else _API_OF.get(writer, writer) == "anthropic"
    if kind.always_policy:
        steps = [_own_code(choice, caching)]
    elif any(map(is_agent_loop, scenarios)):
        arguments = [*_arguments(choice, decision, text), *_cache(choice, decision, is_claude)]
        named = model and (json.dumps(model) if text else "YOUR_MODEL")
        steps = _in_a_loop(writer, named, is_claude, arguments, choice.bill.caching)
    else:
        code = snippets.CHAT.format(arguments=", ".join(_arguments(choice, decision, text)))
        steps = [Step(f"This gives your agent the very contexts that were tested. {caching}", code)]
    return [*steps, *(_by_anthropic(choice, decision) if is_claude else ())]


def _own_code(choice: Point, caching: str) -> Step:
    name, budget = choice.set_up.memory, choice.set_up.budget
    if code := snippets.TRIMMERS.get(name):
        return Step(f"Your framework has this built in. {caching}", code.format(budget=budget))
    given = f", with budget={budget}" if budget else ""
    return Step(f"Pass every request through your own filter{given}. {caching}")


def _in_a_loop(
    writer: str, model: str | None, is_claude: bool, arguments: list[str], caching: str
) -> list[Step]:
    lead = "Your agent keeps its history, and this sends the requests that were scored and billed."
    if writer in snippets.FRAMEWORKS:
        code = snippets.FRAMEWORKS[writer].format(arguments=", ".join(arguments))
        return [Step(f'{lead} It needs the "{writer}" extra.', code)]
    api = _API_OF.get(writer, writer)
    if api not in snippets.APIS:
        api = "anthropic" if is_claude else "openai-chat"
        lead += " It takes OpenAI's or Anthropic's messages." if writer else ""
    if writer in _PRODUCTS:
        lead = f"{_PRODUCTS[writer]} cannot run a memory, but an agent of your own can. {lead}"
    named = [*arguments, f"model={model}"] if model else arguments
    system = "system" if caching == "off" else snippets.cached_system("cache_seconds" in str(named))
    steps = [Step(lead, snippets.APIS[api].format(arguments=", ".join(named), system=system))]
    if writer == "openai-responses":  # which is what the Agents SDK logs
        code = snippets.FRAMEWORKS["openai-agents"].format(arguments=", ".join(arguments))
        steps.append(Step('In the OpenAI Agents SDK, with the "openai-agents" extra:', code))
    return steps


def _arguments(choice: Point, decision: Decision, text: bool) -> list[str]:
    spec = portable(decision.sweep.spec)
    names = [name for name in SINGLES if name not in _FOR_COMPARISONS]
    names += dict(CORRECTIONS) if text else ()
    changed = (name for name in names if getattr(spec, name) != getattr(Spec, name))
    settings = (f"{name}={getattr(spec, name)!r}" for name in changed)
    return [json.dumps(choice.set_up.memory), f"budget={choice.set_up.budget}", *settings]


def _cache(choice: Point, decision: Decision, is_claude: bool) -> list[str]:
    """The arguments that give the breakpoints of the bill, and the cache's lifetime."""
    bill = choice.bill
    is_billed_long = is_claude and any(each.rules.ttl >= _HOUR for each in bill.tariffs[:1])
    is_long = is_billed_long or _commonest(map(cache_seconds, decision.sweep.scenarios)) == _HOUR
    caching = [] if bill.caching == "all" else [f'caching="{bill.caching}"']
    return [*caching, f"cache_seconds={_HOUR}"] if is_long else caching


def _by_anthropic(choice: Point, decision: Decision) -> list[Step]:
    """Anthropic clears tool results itself, which is worth knowing whenever that would do."""
    proven = (each for each in decision.affordable if decision.proven(each))
    point = next((each for each in (choice, *proven) if each.set_up.memory == "clearing"), None)
    history = decision.history
    if not point or (point is not choice and decision.saving(point) < decision.margin):
        return []
    # The provider counts the whole request, in its own tokens.
    logs = [trial.log for trial in decision.sweep.trials[(history or point).set_up]]
    system = median(int(log.requests.system[0]) for log in logs if len(log.requests))
    scale = median(
        [log.recorded.fit.scale for log in logs if log.recorded and log.recorded.fit] or [1]
    )
    budget = point.set_up.budget or 0
    trigger, least = round(system + budget * scale), round(clear_at_least(budget) * scale)
    lead = "Or let Anthropic's API apply the same rule."
    if point is not choice:
        lead = f"{figures_of(point, decision)} would do too, and Anthropic's API has it built in."
    return [
        Step(
            f"{lead} Its trigger is the budget in the provider's tokens, plus {system:,.0f} for "
            "your system prompt and tools.",
            snippets.ANTHROPIC_CLEARING.format(trigger=trigger, keep=KEEP, least=least),
        )
    ]


def _commonest(values: Iterable[Any]) -> Any:
    return mode([*filter(None, values)] or [None])
