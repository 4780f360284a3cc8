"""What a language model did in a run: tokens to write memory beside tokens to read it."""

from statistics import fmean

from memdash.bench.run import Run, Spec
from memdash.memories.registry import is_built_in, memory_kind
from memdash.report.style import label

COLUMNS = (
    "Memory",
    "Write in",
    "Write out",
    "Read in",
    "Read out",
    "Token F1",
    "Failed turns",
    "Errors",
)
EXPLANATION = (
    "Write is extraction, summaries and reflection; read is answering. Cached replies count, since "
    "the memory would cost them in use. Where the model failed on a turn, the rules stood in."
)


def usage_rows(run: Run) -> list[tuple[str, ...]]:
    """A row of `COLUMNS` for each memory."""
    rows = []
    for memory in run.spec.memories:
        ingests = [ingest for ingest in run.ingests if ingest.memory == memory]
        outcomes = [outcome for outcome in run.outcomes if outcome.memory == memory]
        scores = [outcome.f1 for outcome in outcomes if outcome.f1 is not None]
        rows.append(
            (
                label(memory, run.spec),
                f"{sum(ingest.write_input_tokens for ingest in ingests):,}",
                f"{sum(ingest.write_output_tokens for ingest in ingests):,}",
                f"{sum(ingest.read_input_tokens for ingest in ingests):,}",
                f"{sum(ingest.read_output_tokens for ingest in ingests):,}",
                f"{fmean(scores):.2f} of {len(scores):,}" if scores else "–",
                f"{sum(len(ingest.failed_turns) for ingest in ingests):,}",
                f"{sum(outcome.cause == 'error' for outcome in outcomes):,}",
            )
        )
    return rows


def idle_roles_note(spec: Spec) -> str | None:
    """A warning if the model has a role that none of the chosen memories has any use for."""
    if not all(map(is_built_in, spec.memories)):
        return None  # a plug-in may use any role
    used = {"reader"}.union(*(memory_kind(name).model_roles for name in spec.memories))
    idle = [role for role in spec.model_roles if role not in used]
    return f"None of the chosen memories uses the {' or the '.join(idle)}." if idle else None
