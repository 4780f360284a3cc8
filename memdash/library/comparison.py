"""A comparison from a script or a notebook: DataFrames and Plotly figures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from memdash.conversation.model import Scenario
from memdash.conversation.selection import Day, selection_of
from memdash.core import MemdashError, Progress, no_progress
from memdash.cost.bills import price_requests
from memdash.cost.pricing import Pricing
from memdash.library.choice import Choice, chosen_spec
from memdash.library.sources import Source, load_sources
from memdash.llm.endpoint import NO_ENDPOINT, Endpoint, configured_endpoint
from memdash.memories.plugins.kinds import Factory
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.report import charts, findings
from memdash.report.caveats import caveats
from memdash.report.document import run_document
from memdash.report.overview.ladder_text import ladder_finding
from memdash.scoring.run import Run
from memdash.scoring.summary import scored_measures, summarise
from memdash.studies.ladder import climb
from memdash.sweep.compare import estimate_calls, request_logs, run_benchmark

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_BILL_COLUMNS = (
    *("uncached_usd", "cached_usd", "conversation_usd", "monthly_usd", "right_answer_usd"),
    *("break_even_turn", "error"),
)


def compare(
    *sources: Source,
    memories: Choice | Iterable[Choice] | Mapping[str, Factory] = DEFAULT_MEMORIES,
    encoding: str | None = None,
    since: Day = None,
    until: Day = None,
    successful_only: bool = False,
    llm: str | Sequence[str] = (),
    endpoint: Endpoint | None = None,
    yes: bool = False,
    jobs: int = 1,
    dask: str | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Comparison:
    """Runs conversations through memories, as `memdash run` does.

    A source is a file, a folder, or what a JSON file would hold; with none, the bundled ones run.
    `settings` are the command's, such as `budget=512`. With `llm` roles, calls that are not cached
    are made only if `yes` is true.

    >>> turns = [
    ...     {"speaker": "Ann", "text": "Billing is with Team Sedge.", "fact_id": "owner"},
    ...     {"speaker": "Bo", "text": "Thanks, that is good to know."},
    ...     {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["owner"]},
    ... ]
    >>> compare(turns, memories=["window", "bm25"], budget=10).summary["evidence_found"].to_dict()
    {'window': 0.0, 'bm25': 1.0}
    """
    roles = tuple(llm.replace(",", " ").split() if isinstance(llm, str) else llm)
    spec = replace(chosen_spec(memories, settings), model_roles=roles)
    scenarios = load_sources(sources, encoding, selection_of(since, until, successful_only))
    if roles:
        if not (endpoint := endpoint or configured_endpoint()):
            raise MemdashError(NO_ENDPOINT)
        if not yes and (estimate := estimate_calls(scenarios, spec, endpoint, progress)).calls:
            raise MemdashError(f"This run needs about {estimate}. Pass yes=True to make the calls.")
    run = run_benchmark(scenarios, spec, progress, endpoint=endpoint, jobs=jobs, cluster=dask)
    return Comparison(run, scenarios)


class Comparison:
    """The result of `compare`.

    >>> chat = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
    >>> result = compare(chat, memories="history")
    >>> bill = result.cost(Pricing(input_price=1, volume=1_000_000))  # three tokens each time
    >>> bill["monthly_usd"].round(2).to_dict()
    {'history': 3.0}
    """

    def __init__(self, run: Run, scenarios: Sequence[Scenario]) -> None:
        self._run = run
        self._scenarios = scenarios  # without the questions that a run adds where there are none

    @cached_property
    def finding(self) -> str:
        """The verdict in words, with whatever a reader must know before trusting it."""
        overall = findings.overall(self._run)
        ladder = climb(self._run)
        parts = (*overall, ladder_finding(ladder) if ladder else "", *caveats(self._run))
        return " ".join(filter(None, parts))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each memory. Rates run from 0 to 1, and are NaN where nothing was scored."""
        rows = {
            memory: {
                "questions": each.questions,
                "evidence_found": each.evidence.share,
                "evidence_share": each.evidence_share,
                "reply_values": each.reply_values.share,
                "answered": each.answered.share,
                "tokens": each.tokens,
                "latency_median_ms": each.latency_median_ms,
                "errors": each.errors,
            }
            | (
                {"f1": each.f1, "write_tokens": each.write_tokens, "read_tokens": each.read_tokens}
                if self._run.spec.model_roles
                else {}
            )
            for memory, each in summarise(self._run).items()
        }
        rates = ("evidence_found", "evidence_share", "reply_values", "answered")
        return _by_memory(rows).astype(dict.fromkeys(rates, float))

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row for each question put to each memory."""
        frame = pd.DataFrame(run_document(self._run)["outcomes"])
        if frame.empty:
            return frame
        return frame.astype({"evidence_found": "boolean", "correct": "boolean", "f1": float})

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """`tokens` and `latency`; with labels, also `accuracy`, `trade_off` and `causes`."""
        run, figures = self._run, {}
        if measures := scored_measures(run):
            figures["accuracy"] = charts.accuracy_by_type(run)
            figures["trade_off"] = charts.accuracy_against_tokens(run, measures[0])
            figures["causes"] = charts.causes(run)
        for name, field in (("tokens", "tokens"), ("latency", "latency_ms")):
            figures[name] = charts.per_question(run.outcomes, run.spec, field)
        return figures

    def cost(self, pricing: Pricing | None = None) -> pd.DataFrame:
        """A row for each memory: what the conversations would cost, in US dollars."""
        spec, pricing = self._run.spec, pricing or Pricing()
        logs = request_logs(self._scenarios, spec, pricing)
        bills = price_requests(logs, pricing, spec.memories, self._run)
        rows = {bill.memory: {c: getattr(bill, c) for c in _BILL_COLUMNS} for bill in bills}
        frame = _by_memory(rows).astype(dict.fromkeys(_BILL_COLUMNS[:-1], float))
        frame.loc[frame["error"].notna(), list(_BILL_COLUMNS[:-1])] = float("nan")
        return frame

    def __repr__(self) -> str:
        return f"{self.finding}\n\n{self.summary.round(3).to_string()}"


def _by_memory(rows: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(dict(rows), orient="index").rename_axis("memory")
