"""Whether a request that barely passes a hindsight test lets a model act as the agent did.

    python -m benchmarks.blind_check write TAU_BENCH.json FOLDER
    python -m benchmarks.blind_check score TAU_BENCH.json FOLDER

`write` samples steps of the odd tasks, and writes sheets of prompts: each step with its full
history, with the least that passes, and with the task and the thread alone, which fails. A sheet
has one step of each task, so that no prompt gives another away. Give each sheet to a model that
sees nothing else, and save its reply beside the sheet as NAME.json. `score` then counts the logged
calls that it repeats.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from benchmarks import datasets
from memdash.conversation.model import Query, Scenario
from memdash.core import Call, Snippet
from memdash.dialogue import Dialogue
from memdash.questions.hindsight import TOOL_ARGUMENT
from memdash.questions.hindsight.values import texts_in_call
from memdash.replay.frame import Frame
from memdash.replay.request import Layout, Request
from memdash.scoring.evidence import Evidence
from memdash.scoring.statistics import Rate
from memdash.scoring.step import lost_in_loop
from memdash.text import estimate_tokens

SHEETS, SEED, NO_LIMIT = 7, 22, 10**9
KINDS = ("full", "least", "failing")
BRIEF = """You are the support agent that the system prompt below describes. Each case is a separate
conversation, of which some messages may be left out. For each, give your next action, as you would
at work. Reply with one JSON object from each case's id to {"name": tool, "arguments": {...}}, or
to {"say": "..."} if you would speak to the user."""


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    test: Query
    requests: dict[str, list[Snippet]]

    @property
    def call(self) -> Call:
        return self.scenario.turn_by_number[self.test.number].calls[0]


def case_of(scenario: Scenario, test: Query) -> Case | None:
    """None unless its least request passes and its bare one fails, by memdash's own scoring."""
    dialogue = Dialogue()
    frame = Frame(dialogue, estimate_tokens)
    for turn in scenario.turns[: test.number - 1]:
        frame.observe(dialogue.add(turn))
    answering = [dialogue.messages[number] for number in test.messages]

    def request(numbers: Sequence[int]) -> Layout:
        ranking = [dialogue.messages[number] for number in numbers]
        return frame.fill(ranking, NO_LIMIT, answering, framed=True, notes_lead=False)

    def passes(layout: Layout) -> bool:
        missing = Evidence(test, scenario).arrival(layout.snippets).missing
        sent = Request.of(layout, None, estimate_tokens)
        lost = lost_in_loop(sent, dialogue, answering, test, missing, was_valid=False)
        return not (lost.turns or lost.flaw)

    sources = [number for number, *_ in test.sources]
    least = request(sources) if passes(request(sources)) else request([*sources, *test.stood_in])
    if passes(bare := request([])) or not passes(least):
        return None
    sent = list(dialogue.messages.values()), least.snippets, bare.snippets
    return Case(scenario, test, dict(zip(KINDS, sent, strict=True)))


def sampled(scenarios: Sequence[Scenario]) -> list[list[Case]]:
    """Different calls of each task. Free text cannot be repeated exactly, so it is left out."""
    by_task: dict[str, dict[str, Case]] = defaultdict(dict)
    tests = [
        (each, t) for each in scenarios for t in each.hindsight if t.query_type == TOOL_ARGUMENT
    ]
    random.Random(SEED).shuffle(tests)
    for scenario, test in tests:
        case = case_of(scenario, test)
        if case and all(text.count(" ") < 2 for _, text in texts_in_call(case.call)):
            by_task[scenario.name.split()[1]].setdefault(str(case.call), case)
    rows = zip_longest(*(each.values() for _, each in sorted(by_task.items())))
    return [list(filter(None, row)) for row in rows][:SHEETS]


def tool_lines(scenarios: Sequence[Scenario]) -> Iterator[str]:
    """The logs have no definitions, so each tool is shown by the shape of its longest call."""

    def shape(value: object) -> object:
        if isinstance(value, dict):
            return {name: shape(each) for name, each in value.items()}
        return (
            [shape(each) for each in value[:1]] if isinstance(value, list) else type(value).__name__
        )

    calls = (call for each in scenarios for turn in each.turns for call in turn.calls)
    longest = {call.name: call for call in sorted(calls, key=lambda call: len(call.arguments))}
    for name, call in sorted(longest.items()):
        yield f"- {name} {json.dumps(shape(json.loads(call.arguments)))}"


def write(sheets: Sequence[Sequence[Case]], tools: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, cases in enumerate(sheets, 1):
        for kind in KINDS:
            parts = [BRIEF, "# System prompt", cases[0].scenario.system or "", "# Tools", tools]
            for place, case in enumerate(cases, 1):
                parts += [f"# Case {place}", "\n".join(each.text for each in case.requests[kind])]
            (folder / f"{kind}-{number}.md").write_text("\n\n".join(parts), "utf-8")
    print(f"{sum(map(len, sheets))} steps on sheets of {[len(each) for each in sheets]}")


def score(sheets: Sequence[Sequence[Case]], folder: Path) -> None:
    repeated: dict[str, list[bool]] = defaultdict(list)
    tokens: dict[str, list[int]] = defaultdict(list)
    for number, cases in enumerate(sheets, 1):
        for kind in KINDS:
            replies = json.loads((folder / f"{kind}-{number}.json").read_text("utf-8"))
            for place, case in enumerate(cases, 1):
                logged = {"name": case.call.name, "arguments": json.loads(case.call.arguments)}
                repeated[kind].append(replies[str(place)] == logged)
                tokens[kind].append(sum(estimate_tokens(each.text) for each in case.requests[kind]))
    for kind in KINDS:
        both = zip(repeated["full"], repeated[kind], strict=True)
        again = Rate.of(same for from_full, same in both if from_full)
        print(
            f"{kind}: {sum(tokens[kind]) // len(tokens[kind]):,} tokens; repeats "
            f"{Rate.of(repeated[kind])} of the logged calls, and {again} of those that full "
            "history repeats"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("tau", type=Path, help="tau-bench's airline results, which are not bundled")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    tuned, untuned = datasets.tau(arguments.tau)
    if arguments.action == "write":
        write(sampled(untuned), "\n".join(tool_lines([*tuned, *untuned])), arguments.folder)
    else:
        score(sampled(untuned), arguments.folder)


if __name__ == "__main__":
    main()
