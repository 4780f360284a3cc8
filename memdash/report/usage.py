"""What a language model did in a run: tokens to write memory beside tokens to read it."""

from memdash.memories.registry import is_built_in, memory_kind
from memdash.replay.spec import Spec
from memdash.report.style import label
from memdash.scoring.run import Run
from memdash.scoring.summary import summarise

EXPLANATION = (
    "Write is extraction, summaries and reflection; read is answering. Cached replies count, since "
    "the memory would cost them in use. Where the model failed on a turn, the rules stood in."
)


def usage_rows(run: Run) -> list[dict[str, str]]:
    rows = []
    for memory, summary in summarise(run).items():
        ingests = [ingest for ingest in run.ingests if ingest.memory == memory]
        counts = {
            "Write, input": sum(ingest.write_input_tokens for ingest in ingests),
            "Write, output": sum(ingest.write_output_tokens for ingest in ingests),
            "Read, input": sum(ingest.read_input_tokens for ingest in ingests),
            "Read, output": sum(ingest.read_output_tokens for ingest in ingests),
            "Failed turns": sum(len(ingest.failed_turns) for ingest in ingests),
            "Failed questions": summary.errors,
        }
        rows.append({"Memory": label(memory, run.spec)} | {k: f"{n:,}" for k, n in counts.items()})
    return rows


def idle_roles_note(spec: Spec) -> str | None:
    """A warning if the model has a role that none of the chosen memories has any use for."""
    if not all(map(is_built_in, spec.memories)):
        return None  # a plug-in may use any role
    used = {"reader"}.union(*(memory_kind(name).model_roles for name in spec.memories))
    idle = [role for role in spec.model_roles if role not in used]
    return f"None of the chosen memories uses the {' or the '.join(idle)}." if idle else None
