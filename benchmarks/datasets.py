"""The conversations that the benchmarks share, split into those tuned on and those held back."""

import argparse
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn
from memdash.importers.load import load_path
from memdash.questions.generator import Settings, generate
from memdash.questions.hindsight import with_hindsight
from memdash.text import STOP_WORDS, sentences, words

DATA = Path(__file__).parent / "data"
LOCOMO_TUNED_ON = ("conv-26", "conv-41", "conv-43")
BEAM_TUNED_ON = ("1", "4", "6", "7")
CODING_TUNED_ON = ("claude-code-log-sample", "worktrees", "claude_p")  # the ends of folders' names
_QUESTIONS_ON_REPLIES = 25
_FRAMES = (
    "What about {}?",
    "What was the {}?",
    "What did you say about {}?",
    "Remind me of my {}.",
)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """One kind of conversation."""

    name: str
    budget: int  # the tokens at which it is usually compared
    tuned: Sequence[Scenario]
    untuned: Sequence[Scenario]
    is_agent_log: bool = False


def bundled(collection: str) -> list[Scenario]:
    return [scenario for scenario in bundled_scenarios() if scenario.collection == collection]


def folder(name: str) -> list[Scenario]:
    paths = sorted((DATA / name).glob("*.json"))
    return [scenario for path in paths for scenario in load_path(path).scenarios]


def locomo(path: Path) -> tuple[list[Scenario], list[Scenario]]:
    """The conversations that were tuned on, and those that were not."""
    return _parted(path, lambda name: name in LOCOMO_TUNED_ON)


def tau(path: Path) -> tuple[list[Scenario], list[Scenario]]:
    """The even tasks, which were tuned on, and the odd ones, each with their hindsight tests."""
    even, odd = _parted(path, lambda name: bool(re.match(r"task \d*[02468] ", name)))
    return with_hindsight(even), with_hindsight(odd)


def locomo_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file, which is not bundled")
    return parser


def outside_parser(description: str | None) -> argparse.ArgumentParser:
    """Takes the paths of other people's data, none of which is bundled. Each is optional."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--beam", type=Path, help="BEAM's conversations, as a scenario file")
    parser.add_argument("--mquake", type=Path, help="MQuAKE's chains, as a scenario file")
    parser.add_argument("--tau", type=Path, help="a file of tau-bench's recorded runs")
    parser.add_argument("--coding", type=Path, help="a folder of Claude Code's project folders")
    return parser


def kinds(paths: argparse.Namespace) -> list[Kind]:
    """The bundled kinds of conversation, and those whose paths `outside_parser` was given."""
    found = [
        Kind(
            name="Team chats",
            budget=256,
            tuned=bundled("chat") + folder("tuning"),
            untuned=folder("held_out"),
        ),
        Kind(
            name="Work chats",
            budget=128,
            tuned=folder("work_chats/tuned"),
            untuned=folder("work_chats/untuned"),
        ),
        Kind(
            name="Article-style",
            budget=64,
            tuned=bundled("article"),
            untuned=folder("fresh_article"),
        ),
        Kind(name="Generated", budget=128, tuned=_generated(1, 2, 3), untuned=_generated(4, 5, 6)),
    ]
    if paths.locomo:
        tuned, untuned = locomo(paths.locomo)
        found.append(Kind(name="LoCoMo", budget=500, tuned=tuned, untuned=untuned))
    if paths.beam:
        tuned, untuned = _parted(paths.beam, lambda name: name.split("-")[-1] in BEAM_TUNED_ON)
        found.append(Kind(name="BEAM", budget=2_000, tuned=tuned, untuned=untuned))
        tuned, untuned = ([_about_replies(each) for each in part] for part in (tuned, untuned))
        found.append(Kind(name="Replies in BEAM", budget=500, tuned=tuned, untuned=untuned))
    if paths.mquake:
        (whole,) = load_path(paths.mquake).scenarios
        half = len(whole.queries) // 2
        first, second = (_asking(whole, whole.queries[at:][:half]) for at in (0, half))
        found.append(Kind(name="MQuAKE", budget=256, tuned=[first], untuned=[second]))
    if paths.tau:
        found.append(_agent_logs("tau-bench", 2_000, *tau(paths.tau)))
    if paths.coding:
        tuned, untuned = [], []
        for project in sorted(path for path in paths.coding.iterdir() if path.is_dir()):
            part = tuned if project.name.endswith(CODING_TUNED_ON) else untuned
            part += load_path(project).scenarios
        found.append(_agent_logs("Coding logs", 16_000, tuned, untuned))
    return found


def _parted(path: Path, is_tuned: Callable[[str], bool]) -> tuple[list[Scenario], list[Scenario]]:
    scenarios = load_path(path).scenarios
    tuned = [each for each in scenarios if is_tuned(each.name)]
    return tuned, [each for each in scenarios if not is_tuned(each.name)]


def _asking(scenario: Scenario, queries: Sequence[Query]) -> Scenario:
    return replace(scenario, entries=(*scenario.turns, *queries))


def _about_replies(scenario: Scenario) -> Scenario:
    """The same turns, with questions made of a few words from one sentence of a reply.

    BEAM's own questions are nearly all about the user's turns. Fitted on those alone, a ranker
    learns to bury whatever the assistant said.
    """
    chance, labels = random.Random(1), list[FactLabel]()
    prose = [
        (turn.number, sentence, content)
        for turn in scenario.turns
        if turn.role == "assistant"
        for sentence in sentences(turn.text)
        if len(content := [w for w in words(sentence) if w not in STOP_WORDS and w.isalpha()]) >= 8
        and sentence.endswith(".")
    ]
    entries = [
        each if isinstance(each, Turn) else replace(each, required_fact_ids=())
        for each in scenario.entries
    ]
    for number, sentence, content in chance.sample(prose, min(len(prose), _QUESTIONS_ON_REPLIES)):
        stray = chance.sample(chance.choice(prose)[2], chance.randrange(2))  # no question is exact
        asked = chance.choice(_FRAMES).format(" ".join(chance.sample(content, 4) + stray))
        labels.append(FactLabel(f"reply{len(labels)}", number, quote=sentence))
        entries.append(Query(len(entries) + 1, "User", asked, "direct", (labels[-1].fact_id,)))
    return replace(scenario, entries=tuple(entries), labels=(*scenario.labels, *labels))


def _generated(*seeds: int) -> list[Scenario]:
    return [generate(Settings(seed=seed, turns=400, noise=0.5)) for seed in seeds]


def _agent_logs(name: str, budget: int, *parts: list[Scenario]) -> Kind:
    tuned, untuned = ([log for log in with_hindsight(part) if log.hindsight] for part in parts)
    return Kind(name=name, budget=budget, tuned=tuned, untuned=untuned, is_agent_log=True)
