"""Switches each rule of extract/ and memories/graph/ off in turn, and counts what changes.

python -m benchmarks.rules [--locomo FILE] [--beam FILE] [--only extract]

A rule is an `if`, and it is switched off by taking its condition as false. Only the places where
it fires are read again: a few turns for the extractor, and a few conversations for the graph.
All the text is of kinds that the rules were not written for.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

FOLDERS = ("memdash/extract/", "memdash/memories/graph/")
MOST_PLACES = {"extract": 40, "graph": 3}

Case = Callable[[], set[object]]  # reads a piece of text, and gives all that came of it

fired: set[str] = set()
switched_off: set[str] = set()


def rule(name: str, condition: object) -> bool:
    if condition:
        fired.add(name)
    return bool(condition) and name not in switched_off


def install_switches() -> list[str]:
    """From now on the two packages are imported with each `if` going through `rule`."""
    names, usual = [], SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, module: str) -> CodeType | None:
        if not any(folder in loader.path for folder in FOLDERS):
            return usual(loader, module)
        tree = ast.parse(loader.get_data(loader.path))
        for node in ast.walk(tree):
            if isinstance(node, ast.If):
                names.append(f"{loader.path.rpartition('memdash/')[2]}:{node.lineno}")
                arguments = [ast.Constant(names[-1]), node.test]
                node.test = ast.Call(ast.Name("_rule", ast.Load()), arguments, [])
        sys.modules[module].__dict__["_rule"] = rule
        return compile(ast.fix_missing_locations(tree), loader.path, "exec")

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    return names


def forget_results() -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith(("memdash.extract.", "memdash.memories.graph.")):
            for value in vars(module).values():
                if getattr(value, "__module__", None) == name and hasattr(value, "cache_clear"):
                    value.cache_clear()


def facts_of(turns: Sequence[Any]) -> set[object]:
    from memdash.extract import RuleExtractor

    rules = RuleExtractor()
    return {fact for turn in turns for fact in rules.extract(turn)}


def outcomes_of(scenario: Any) -> set[object]:
    """What is closed, and for each question whether its evidence and its old values are sent."""
    from benchmarks.evidence import contexts
    from benchmarks.facts import facts_of

    closed = {(f.turn, f.subject, f.object, f.superseded_at) for f in facts_of(scenario)}
    return closed | {
        (sent.evidence.query.number, sent.is_found, sent.evidence.stale_lines(sent.snippets) != ())
        for sent in contexts([scenario], "graph", 128)
    }


def effects(cases: Sequence[Case], names: list[str], most: int) -> Iterator[tuple[str, int, int]]:
    """Each rule, the number of cases in which it fires, and about how many of them it changes."""
    before, places = [], defaultdict(list)
    for at, case in enumerate(cases):
        forget_results()
        fired.clear()
        before.append(case())
        for name in fired:
            places[name].append(at)
    for name in names:
        tried, changed = places[name][:: len(places[name]) // most + 1], 0
        switched_off.add(name)
        forget_results()
        for at in tried:
            try:
                changed += cases[at]() != before[at]
            except Exception:  # the code after it relies on it
                changed += 1
        switched_off.clear()
        yield name, len(places[name]), round(changed * len(places[name]) / (len(tried) or 1))


def main() -> None:
    names = install_switches()
    import memdash.memories.graph  # noqa: F401
    from benchmarks import datasets

    parser = datasets.outside_parser(__doc__)
    parser.add_argument("--only", choices=MOST_PLACES)
    arguments = parser.parse_args()
    kinds = [kind for kind in datasets.kinds(arguments) if kind.name != "Replies in BEAM"]
    chats = [each for kind in kinds if kind.name != "Generated" for each in kind.untuned]
    chats += datasets.folder("work_chats/tuned")  # the scorer was fitted on these, but no rule
    turns = [each.turns[at : at + 4] for each in chats for at in range(0, len(each.turns), 4)]
    cases: dict[str, list[Case]] = {
        "extract": [partial(facts_of, each) for each in turns],
        "graph": [partial(outcomes_of, each) for each in chats if len(each.turns) < 200],
    }
    print("Rule\tPlaces where it fires\tPlaces that it changes")
    for part in [arguments.only] if arguments.only else cases:
        own = [name for name in names if f"{part}/" in name]
        for row in effects(cases[part], own, MOST_PLACES[part]):
            print(*row, sep="\t", flush=True)


if __name__ == "__main__":
    main()
