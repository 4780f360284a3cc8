"""Reading Claude Code's logs: the recorded totals, and the time and memory that it takes.

    python -m benchmarks.agent_logs FOLDER

FOLDER holds real logs, such as ~/.claude/projects. They are copied under new ids until they fill
a folder of 50 MB, and joined into single sessions of growing length. Each size is read, and its
hindsight tests are made, in a process of its own, so that the peak memory is its own.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any

from memdash.conversation.limits import MEGABYTE
from memdash.importers.load import load_path
from memdash.questions.hindsight import with_hindsight

FOLDER_MB = 50
SESSION_MB = (5, 10, 20)

_ID = re.compile(r'("(?:uuid|parentUuid|logicalParentUuid|sessionId|id|tool_use_id)": ?")')
_COUNTS = (
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "output_tokens",
)


def independent_totals(files: list[Path]) -> list[int]:
    """Requests and tokens by the last line of each reply, with no code of the importer's."""
    usage: dict[str, dict[str, Any]] = {}
    for file in files:
        for line in map(json.loads, file.read_bytes().splitlines()):
            if line["type"] == "assistant" and line["message"]["model"] != "<synthetic>":
                usage[line["message"]["id"]] = line["message"]["usage"]
    return [len(usage), *(sum(each.get(name, 0) for each in usage.values()) for name in _COUNTS)]


def imported_totals(folder: Path) -> list[int]:
    scenarios = load_path(folder).scenarios
    usage = [turn.usage for each in scenarios for turn in each.turns if turn.usage]
    usage += [counts for each in scenarios for _, counts in each.side_requests]
    rows = [(1, u.plain, u.read, u.written + u.written_1h, u.output) for u in usage]
    return list(map(sum, zip(*rows, strict=True)))


def write_copies(logs: list[str], folder: Path, megabytes: int, joined: bool) -> None:
    size = 0
    for number, log in enumerate(cycle(logs)):
        with (folder / f"{0 if joined else number}.jsonl").open("ab") as file:
            size += file.write(_ID.sub(rf"\g<1>{number}-", log).encode())
        if size >= megabytes * MEGABYTE:
            return


def measure(folder: Path) -> str:
    start, start_cpu = time.perf_counter(), time.process_time()
    scenarios = load_path(folder).scenarios
    read = time.process_time()
    tested = with_hindsight(scenarios, None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"{len(tested):,} | {sum(len(each.turns) for each in tested):,} "
        f"| {sum(len(each.hindsight) for each in tested):,} | {time.perf_counter() - start:.1f} "
        f"| {read - start_cpu:.1f} | {time.process_time() - read:.1f} "
        f"| {peak / (MEGABYTE if sys.platform == 'darwin' else 1024):.0f}"
    )


def main(source: Path) -> None:
    files = sorted(source.rglob("*.jsonl"))
    print("| Count | Requests | Plain | Read | Written | Output |\n|---|--:|--:|--:|--:|--:|")
    for name, row in (
        ("memdash", imported_totals(source)),
        ("Independent", independent_totals(files)),
    ):
        print(f"| {name} | {' | '.join(f'{total:,}' for total in row)} |")
    logs = [f"{log}\n" for file in files if (log := file.read_text(encoding="utf-8").strip())]
    main_agents = [log for log in logs if not re.search(r'"isSidechain": ?true', log)]
    print(
        "\n| Logs | Conversations | Turns | Tests | Seconds | Reading, CPU | Tests, CPU | Peak MB |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for megabytes, joined in ((FOLDER_MB, False), *((size, True) for size in SESSION_MB)):
        with tempfile.TemporaryDirectory() as folder:
            write_copies(main_agents if joined else logs, Path(folder), megabytes, joined)
            command = [sys.executable, "-m", "benchmarks.agent_logs", "--measure", folder]
            figures = subprocess.check_output(command, text=True).strip()
        print(f"| {'One session' if joined else 'A folder'} of {megabytes} MB | {figures} |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", path]:
            print(measure(Path(path)))
        case [path]:
            main(Path(path))
        case _:
            sys.exit(__doc__)
