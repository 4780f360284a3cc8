"""Where the recorded bill went, in words, rows and figures."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

from memdash.cost.prompts import AGENT, NOT_TOOLS, USER
from memdash.cost.spend import Spend
from memdash.english.counts import counted
from memdash.report.cost.text import amount
from memdash.report.style import shorten

OTHER_TOOLS = "other tools"
MOST_TOOLS = 5
MOST_SESSIONS = 10
SPLITS = {
    "source": "What the tokens were. Each is charged for every request that carries it, at the "
    "list prices of the log's own models.",
    "cause": "Why they were paid for. A miss pays the full price again for tokens that had been "
    "cached. Sub-agents are counted whole, with their output.",
}
_RESULTS_EXPLAINED = (
    "A result is charged for every request that carries it. It was last needed at the last step "
    "that took a value or a line from it, or else at the step that received it."
)
_JSON_SYNTAX = re.compile(r'^\{|\}$|"\w+": ?|\\?"')
_FOLDERS = re.compile(r"(?<!\S)(/[^/\s]+)+(?=/[^/\s]+/[^/\s]+)")
_NAMES = {USER: "The user's text", AGENT: "The agent's text and calls"}


def source_name(source: str) -> str:
    if source in (*NOT_TOOLS, OTHER_TOOLS):
        return _NAMES.get(source, source.capitalize())
    return f"{shorten(source, 30)} results"


def spend_finding(spend: Spend) -> str:
    """What the logs cost, with the largest source and the largest cause."""
    sessions = counted(len(spend.sessions), "session")
    cost = f"These logs cost {amount(spend.usd, spend.priced)} in {sessions}"
    if not spend.usd:
        return f"{cost}."
    sources = {"tool results": tool_usd(spend)} | {
        source_name(name).lower(): spend.by_source.get(name, 0) for name in NOT_TOOLS
    }
    source, cause = (max(each, key=each.__getitem__) for each in (sources, spend.by_cause))
    by_source, by_cause = sources[source] / spend.usd, spend.by_cause[cause] / spend.usd
    if source == cause:
        return f"{cost}, {by_source:.0%} of it for {source}."
    return f"{cost}: by source {by_source:.0%} is {source}, and by cause {by_cause:.0%} is {cause}."


def need_finding(spend: Spend) -> str:
    """What tool results cost once no step needed them. Empty if there are no results."""
    if not (results := tool_usd(spend)):
        return ""
    return (
        f"Tool results cost {amount(results, spend.priced)}, and "
        f"{amount(spend.usd_after_need, spend.priced)} of that came after the last step that "
        f"needed them: {spend.usd_after_need / spend.usd:.0%} of the bill."
    )


def tool_usd(spend: Spend) -> float:
    return sum(usd for source, usd in spend.by_source.items() if source not in NOT_TOOLS)


def main_sources(spend: Spend) -> dict[str, float]:
    """`by_source`, with all but the costliest tools as one."""
    tools = [source for source in spend.by_source if source not in NOT_TOOLS]
    minor = tools[MOST_TOOLS:] if len(tools) > MOST_TOOLS + 1 else []
    main = {source: usd for source, usd in spend.by_source.items() if source not in minor}
    return main | ({OTHER_TOOLS: sum(map(spend.by_source.__getitem__, minor))} if minor else {})


def split(spend: Spend, by: str) -> dict[str, float]:
    """The bill by one of `SPLITS`, with each part under its name on screen."""
    if by == "cause":
        return {cause.capitalize(): usd for cause, usd in spend.by_cause.items()}
    return {source_name(source): usd for source, usd in main_sources(spend).items()}


def split_rows(spend: Spend, by: str) -> list[dict[str, str]]:
    return [
        {by.capitalize(): name, "Cost": amount(usd, spend.priced), "Share": share(usd, spend)}
        for name, usd in split(spend, by).items()
    ]


def costliest(spend: Spend) -> Iterator[tuple[str, str, list[dict[str, str]]]]:
    """The tables that have something to rank, each after its title and its explanation."""
    if len(spend.sessions) > 1:
        yield "The costliest sessions", "Each with its sub-agents.", session_rows(spend)
    if spend.results:
        yield "The costliest results", _RESULTS_EXPLAINED, result_rows(spend)


def session_rows(spend: Spend) -> list[dict[str, str]]:
    return [
        {
            "Session": shorten(each.name),
            "Requests": f"{each.requests:,}",
            "Sub-agents": f"{each.sub_agents:,}",
            "Cost": amount(each.usd, spend.priced),
            "Share": share(each.usd, spend),
        }
        for each in spend.sessions[:MOST_SESSIONS]
    ]


def result_rows(spend: Spend) -> list[dict[str, str]]:
    return [
        {
            "Result of": _call(each.tool, each.arguments),
            "In": f"{shorten(each.conversation, 30)}, turn {each.turn:,}",
            "Tokens": f"{each.tokens:,}",
            "Times sent": f"{each.requests:,}",
            "Cost": amount(each.usd, spend.priced),
            "Last needed": f"turn {each.last_needed:,}",
            "Cost after that": amount(each.usd_after, spend.priced),
        }
        for each in spend.results
    ]


def spend_figures(spend: Spend) -> dict[str, object]:
    """For JSON. Where the model has no price, each `usd` is null and `input_tokens` stands in."""

    def priced(figures: Mapping[str, object]) -> dict[str, object]:
        if spend.priced:
            return dict(figures)
        tokens = {name.replace("usd", "input_tokens"): each for name, each in figures.items()}
        return {name: None for name in figures if "usd" in name} | tokens

    return priced({"usd_after_need": spend.usd_after_need}) | {
        "by_source": [priced({"source": k, "usd": usd}) for k, usd in spend.by_source.items()],
        "by_cause": [priced({"cause": k, "usd": usd}) for k, usd in spend.by_cause.items()],
        "sessions": [priced(asdict(each)) for each in spend.sessions],
        "results": [priced(asdict(each)) for each in spend.results],
    }


def without_text(spend: Spend, names: Mapping[str, str]) -> Spend:
    """The same figures with these names for the conversations, and numbers for the tools."""
    tools = (source for source in spend.by_source if source not in NOT_TOOLS)
    numbered = {tool: f"Tool {number}" for number, tool in enumerate(tools, 1)}
    return replace(
        spend,
        by_source={numbered.get(source, source): usd for source, usd in spend.by_source.items()},
        sessions=tuple(replace(each, name=names[each.name]) for each in spend.sessions),
        prompts={
            names[name]: replace(each, sources=[numbered.get(one, one) for one in each.sources])
            for name, each in spend.prompts.items()
        },
        results=tuple(
            replace(
                each,
                conversation=names[each.conversation],
                tool=numbered.get(each.tool, "A tool"),
                arguments="",
            )
            for each in spend.results
        ),
    )


def share(usd: float, spend: Spend) -> str:
    part = usd / spend.usd if spend.usd else 0
    return "<1%" if 0 < part < 0.005 else f"{part:.0%}"


def _call(tool: str, arguments: str) -> str:
    """A call in a few words: its values without their names, and the ends of its paths."""
    values = _JSON_SYNTAX.sub("", shorten(arguments, 400))
    return shorten(f"{tool} {_FOLDERS.sub('…', values)}", 50)
