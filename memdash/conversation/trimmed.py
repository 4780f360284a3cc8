"""Logs of an agent that already trims. It used only what it still saw, so no test would fail."""

from collections.abc import Sequence

from memdash.conversation.model import Scenario
from memdash.english.counts import counted

# How memdash, LangChain, the Agents SDK and Claude Code begin a result that they have cut.
_PLACEHOLDERS = (
    *("[result cleared]", "[result left out]", "[Cleared. ", "[Cleared: "),
    *("[cleared]", "[Trimmed: ", "[Old tool result content cleared]"),
)
_NOTICES = ("[Recalled from earlier in this conversation", "[Earlier messages are left out]")


def was_trimmed(scenario: Scenario) -> bool:
    return scenario.trimmed or any(
        turn.text.startswith(_PLACEHOLDERS if turn.role == "tool" else _NOTICES)
        for turn in scenario.turns
    )


def unscored_note(scenarios: Sequence[Scenario], hindsight: bool | None) -> str | None:
    """Says why such logs have no hindsight tests, unless the user chose for or against those."""
    with_calls = (each for each in scenarios if any(turn.calls for turn in each.turns))
    if hindsight is not None or not (count := sum(map(was_trimmed, with_calls))):
        return None
    return (
        f"The agent's history was already trimmed in {count:,} of "
        f"{counted(len(scenarios), 'conversation')}. Such a log cannot show what it lost, so it "
        "has no hindsight tests. Log some sessions with trimming off, or pass --hindsight to test "
        "only for losses on top of that trimming."
    )
