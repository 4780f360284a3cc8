"""A run as tables for people and spreadsheets."""

from memdash.scenario.model import Answer

CAUSE_LABELS = {
    "error": "Error",
    "not_stored": "Not stored",
    "not_retrieved": "Not retrieved",
    "over_budget": "Over budget",
    "stale": "Stale value",
    "reader": "Misread",
}


def answer_text(answer: Answer | None) -> str:
    return ", ".join(answer) if isinstance(answer, tuple) else answer or ""
