"""Whether a memory keeps the promises that the fair protocol relies on."""

import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import islice

from memdash.conversation.model import Scenario
from memdash.core import ItemError, Memory, Snippet, Turn
from memdash.memories.registry import load_plugins
from memdash.replay.parts import build_memory, build_parts
from memdash.replay.spec import Spec
from memdash.text import terms

_DEPTH = 500  # snippets compared from each ranking
_PROBES = 12  # turns that stand in as questions, so that unlabelled conversations serve too
_ASK_EVERY = 10  # turns
_HASH_SEEDS = ("1", "2")

_Replies = dict[str, tuple[Snippet, ...]]  # by the call that gave them


@dataclass(frozen=True)
class Check:
    name: str
    problem: str | None = None


def check_memory(scenario: Scenario, spec: Spec) -> list[Check]:
    """Checks the spec's one memory. If it cannot run at all, that is the only result."""
    try:
        first = _replies(_fed(scenario, spec), scenario)
        leftover = _head(_new(scenario, spec).contents())
        second = _replies(_fed(scenario, spec), scenario)
        pestered = _replies(_fed(scenario, spec, asking=True), scenario)
    except ItemError as error:
        return [Check("runs", str(error))]

    recalled = any(snippets for call, snippets in first.items() if call.startswith("recall"))
    shared = any(snippet.sources for snippet in leftover)
    unsteady = _difference(first, second, "differs between two memories fed the same turns")
    # Where two like runs differ, a third proves nothing more.
    changed = None if unsteady else _difference(first, pestered, "changes after other questions")
    return [
        Check("runs", None if recalled else "recall() returned nothing for any question."),
        Check("starts empty", "A new memory holds turns that another saw." if shared else None),
        Check("valid sources", next(_false_sources(first, scenario), None)),
        Check("deterministic", unsteady or _hash_seed_problem(scenario, spec)),
        *([] if unsteady else [Check("no side effects", changed)]),
    ]


def _new(scenario: Scenario, spec: Spec) -> Memory:
    return build_memory(spec.memories[0], scenario, spec, build_parts(spec))


def _fed(scenario: Scenario, spec: Spec, asking: bool = False) -> Memory:
    memory = _new(scenario, spec)
    for index, turn in enumerate(scenario.turns, 1):
        memory.observe(turn)
        if asking and index % _ASK_EVERY == 0:
            _head(memory.recall(turn.text))
    if asking:
        _replies(memory, scenario)
    return memory


def _replies(memory: Memory, scenario: Scenario) -> _Replies:
    probes = scenario.turns[:: max(len(scenario.turns) // _PROBES, 1)]
    questions = [*(query.text for query in scenario.queries), *(turn.text for turn in probes)]
    held = {"contents()": _head(memory.contents())}
    return held | {
        f"recall({question!r})": _head(memory.recall(question)) for question in questions
    }


def _head(snippets: Iterable[Snippet]) -> tuple[Snippet, ...]:
    return tuple(islice(snippets, _DEPTH))


def _difference(one: _Replies, other: _Replies, how: str) -> str | None:
    return next((f"{call} {how}." for call in one if one[call] != other[call]), None)


def _false_sources(replies: _Replies, scenario: Scenario) -> Iterator[str]:
    said: dict[str, set[int]] = {}
    for turn in scenario.turns:
        for text in (turn.line, turn.body):
            said.setdefault(text, set()).add(turn.number)
    for snippet in dict.fromkeys(snippet for snippets in replies.values() for snippet in snippets):
        quoted = repr(snippet.text[:60])
        if unknown := [n for n in snippet.sources if n not in scenario.turn_by_number]:
            yield f"{quoted} cites turn {unknown[0]}, which the memory never saw."
        elif not snippet.sources:
            if not (scenario.system and scenario.system[:20] in snippet.text):
                yield f"{quoted} cites no turn."
        elif snippet.text in said and said[snippet.text].isdisjoint(snippet.sources):
            yield f"{quoted} is turn {min(said[snippet.text])}, but cites {snippet.sources[0]}."
        elif not any(_overlaps(snippet, scenario.turn_by_number[n]) for n in snippet.sources):
            yield f"{quoted} shares no word with the turns that it cites."


def _overlaps(snippet: Snippet, turn: Turn) -> bool:
    return turn.body in snippet.text or not set(terms(snippet.text)).isdisjoint(terms(turn.line))


def _hash_seed_problem(scenario: Scenario, spec: Spec) -> str | None:
    """Compares the replies of two processes, since a set's order is fixed within one."""
    digests = set()
    for seed in _HASH_SEEDS:
        child = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps((scenario, spec)),
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
        )
        if child.returncode:
            reason = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            return f"It failed in a new process: {reason}"
        digests.add(child.stdout)
    if len(digests) > 1:
        return "The output differs between processes. Look for a set's order, hash() or the clock."
    return None


def _print_digest() -> None:
    scenario, spec = pickle.load(sys.stdin.buffer)
    with redirect_stdout(sys.stderr):
        load_plugins(spec.memories)
        replies = _replies(_fed(scenario, spec), scenario)
    print(hashlib.sha256(ascii(replies).encode()).hexdigest())


if __name__ == "__main__":
    _print_digest()
