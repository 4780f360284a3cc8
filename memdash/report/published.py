"""The article's own table, to stand beside a run under its protocol.

Figures from Emmimal's context-graph benchmark (github.com/Emmimal/context-graph-benchmark).
"""

from dataclasses import replace

from memdash.report.style import label
from memdash.report.tables import Row
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import rates_by_type, summarise

SOURCE = "Emmimal's context-graph benchmark (github.com/Emmimal/context-graph-benchmark)"
_TYPES = {"direct": 6, "distant": 7, "join": 5}
# The right answers of each type, and the tokens a question.
_RESULTS = {
    "history": ((4, 5, 2), 490.9),
    "rag": ((4, 4, 1), 75.9),
    "graph": ((6, 6, 4), 26.9),
}

WHY_PROTOCOLS_DIFFER = (
    "Under the article's rules the graph is handed the labelled facts; under the fair ones it "
    "has to find them in the text.",
    "Here each memory picks its own answer, so history and RAG are marked on one line even when "
    "the evidence is in their prompt. The fair protocol gives all of them the same reader.",
    "Here there is no budget, and an answer is right if it merely contains the truth.",
    "The published run used the author's own conversations, and told the graph each question's "
    "type. Compare the pattern, not the digits, and never rank across protocols.",
)


def beside_published(run: Run) -> list[Row]:
    """Published and measured rows in pairs, on the article-style conversations if any were run."""
    run = article_style(run)
    summaries, by_type = summarise(run), rates_by_type(run, "answered")
    rows = []
    for memory, (hits, tokens) in _RESULTS.items():
        published = dict(zip(_TYPES, map(Rate, hits, _TYPES.values()), strict=True))
        total = Rate(sum(hits), sum(_TYPES.values()))
        rows.append(_row(memory, "Published", total, published, tokens))
        if summary := summaries.get(memory):
            ours = {name: by_type.get(name, {}).get(memory, Rate(0, 0)) for name in _TYPES}
            rows.append(_row(memory, "memdash", summary.answered, ours, summary.tokens))
    return rows


def article_style(run: Run) -> Run:
    """The part of a run that has the article's domains and mix of questions, or else all of it."""
    scenarios = tuple(each for each in run.scenarios if each.collection == "article")
    names = {each.name for each in scenarios}
    outcomes = tuple(each for each in run.outcomes if each.scenario in names)
    return replace(run, scenarios=scenarios, outcomes=outcomes) if scenarios else run


def credit(run: Run) -> str:
    part = article_style(run)
    which = "selected" if part.scenarios == run.scenarios else "article-style"
    return f"Published: {SOURCE}. memdash: the {which} conversations ({len(part.scenarios)})."


def _row(memory: str, source: str, total: Rate, by_type: dict[str, Rate], tokens: float) -> Row:
    return {
        "Memory": label(memory),
        "Run": source,
        "Answered": str(total),
        **{name.capitalize(): str(rate) for name, rate in by_type.items()},
        "Tokens": f"{tokens:,.1f}",
    }
