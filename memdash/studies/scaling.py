"""Conversations that differ only in length, and what running the memories on them measures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import MemdashError, Turn
from memdash.scoring.run import Run

ARTICLE_SIZES = (10, 50, 100, 200, 400, 800)
MOST_FILLER_TURNS = 200_000

_FACT = Turn(1, "Planner", "Tidewater uses PostgreSQL.")
_LABEL = FactLabel("f1", 1, "Tidewater", "USES", "PostgreSQL")
_QUESTION = Query(0, "Reviewer", "What does Tidewater use?", "distant", ("f1",))
_SPEAKERS = ("Builder", "Reviewer", "Planner")
_OPENINGS = ("Okay", "Thanks", "Right", "Got it", "Sure", "Noted", "Fair enough")
_REMARKS = (
    "let me take a look after lunch.",
    "that sounds reasonable to me.",
    "nothing new from my side today.",
    "give me five minutes, please.",
    "happy to talk it through later.",
    "no objections here, carry on.",
    "still catching up on messages.",
    "let us keep going for now.",
    "back shortly, just grabbing tea.",
    "all quiet over here so far.",
    "ping me if anything comes up.",
)


@dataclass(frozen=True, slots=True)
class Growth:
    """One memory's prompt for the question, after so much filler."""

    memory: str
    filler_turns: int
    tokens: int
    evidence_found: bool
    error: str | None


def growth_conversations(sizes: Sequence[int], protocol: str) -> tuple[Scenario, ...]:
    """One fact, then chatter, and a question about the fact after each of `sizes` turns of it.

    Under the fair protocol asking changes nothing, so one conversation serves every size. The
    article's stores each question as a turn, so there each size needs its own.
    """
    for size in sizes:
        if not 0 <= size <= MOST_FILLER_TURNS:
            raise MemdashError(f"{size:,} turns is out of range. Use 0 to {MOST_FILLER_TURNS:,}.")
    ordered = sorted(set(sizes))
    if protocol == "article":
        return tuple(_with_filler([size]) for size in ordered)
    return (_with_filler(ordered),)


def growth(run: Run) -> tuple[Growth, ...]:
    """Each prompt's size in a run of `growth_conversations`, by memory."""
    filler = {
        # Before a question come the fact, the filler and the earlier questions.
        (scenario.name, query.number): query.number - 2 - earlier
        for scenario in run.scenarios
        for earlier, query in enumerate(scenario.queries)
    }
    return tuple(
        Growth(memory, filler[o.scenario, o.turn], o.tokens, bool(o.evidence_found), o.error)
        for memory in run.spec.memories
        for o in run.outcomes
        if o.memory == memory
    )


def _with_filler(sizes: Sequence[int]) -> Scenario:
    # Lists of coprime lengths, so that a line does not come round again for 231 turns.
    chatter = zip(cycle(_SPEAKERS), cycle(_OPENINGS), cycle(_REMARKS), strict=False)
    entries: list[Turn | Query] = [_FACT]
    for before, size in zip([0, *sizes], sizes, strict=False):
        for speaker, opening, remark in islice(chatter, size - before):
            entries.append(Turn(len(entries) + 1, speaker, f"{opening}, {remark}"))
        entries.append(replace(_QUESTION, number=len(entries) + 1))
    return Scenario(f"{sizes[-1]} turns", tuple(entries), (_LABEL,), collection="generated")
