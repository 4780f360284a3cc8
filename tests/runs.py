"""Runs written out by hand, so that every expected figure can be worked out on paper."""

from dataclasses import replace

from memdash.replay.spec import Spec
from memdash.scoring.run import Outcome, Run


def outcome(memory, turn, found=True, tokens=100, **fields):
    plain = Outcome(
        scenario="talk",
        memory=memory,
        turn=turn,
        question=f"Question {turn}?",
        query_type="direct",
        context=(),
        tokens=tokens,
        latency_ms=1.0,
    )
    cause = "not_retrieved" if found is False else None
    return replace(plain, **{"evidence_found": found, "correct": found, "cause": cause, **fields})


def run_of(*outcomes, **settings):
    memories = tuple(dict.fromkeys(each.memory for each in outcomes))
    return Run(Spec(memories, **settings), (), outcomes)


def results(memory, pattern, tokens=100, **fields):
    """An outcome for each character: "+" found and right, "-" missed."""
    return [
        outcome(memory, turn, mark == "+", tokens, **fields) for turn, mark in enumerate(pattern, 1)
    ]
