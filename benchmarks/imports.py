"""Time and peak memory to import ChatGPT exports of 5 and 50 MB, and a WhatsApp chat.

    python -m benchmarks.imports

Each import runs in a process of its own, so that the peak is its own. The exports are invented,
with short messages: those cost most per megabyte.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from memdash.conversation.limits import MEGABYTE
from memdash.importers.load import load_path

_WORDS = "the queue moved to a new region after Friday's review café 記録 🐟 of 12 workers".split()
_START = 1_772_400_000


def conversation(number: int, rng: random.Random) -> dict[str, Any]:
    mapping: dict[str, Any] = {"root": {"id": "root", "parent": None, "message": None}}
    parent = "root"
    for index in range(rng.randint(4, 60)):
        # Every tenth message was regenerated, which leaves a branch to drop.
        for version in ("old", "kept") if index % 10 == 9 else ("kept",):
            key = f"{number:08}-{index:04}-{version}"
            message = {
                "id": key,
                "author": {"role": ("user", "assistant")[index % 2], "metadata": {}},
                "create_time": _START + number * 3600 + index * 20.5,
                "content": {
                    "content_type": "text",
                    "parts": [" ".join(rng.choices(_WORDS, k=rng.randint(4, 60)))],
                },
                "recipient": "all",
                "metadata": {},
            }
            mapping[key] = {"id": key, "parent": parent, "children": [], "message": message}
        parent = key
    return {"title": f"Chat {number}", "current_node": parent, "mapping": mapping}


def write_export(path: Path, megabytes: int) -> None:
    rng, number = random.Random(1), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * MEGABYTE:
            text = json.dumps(conversation(number, rng), ensure_ascii=False)
            file.write((b"," if number else b"[") + text.encode())
            number += 1
        file.write(b"]")


def write_whatsapp(path: Path, megabytes: int) -> None:
    rng, at = random.Random(1), datetime(2026, 3, 14)
    with path.open("wb") as file:
        while file.tell() < megabytes * MEGABYTE:
            at += timedelta(minutes=rng.randint(0, 30))
            text = " ".join(rng.choices(_WORDS, k=rng.randint(2, 24)))
            file.write(f"{at:%d/%m/%y, %H:%M} - {rng.choice(('Ines', 'Karl'))}: {text}\n".encode())


EXPORTS = (
    ("ChatGPT", write_export, 5),
    ("ChatGPT", write_export, 50),
    ("WhatsApp", write_whatsapp, 5),
)


def measure(path: Path) -> dict[str, float]:
    ticks = [time.perf_counter()]
    receipt = load_path(path, progress=lambda *_: ticks.append(time.perf_counter())).receipt
    ticks.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "turns": receipt.turns,
        "seconds": ticks[-1] - ticks[0],
        "cpu": time.process_time(),
        "peak": peak / (MEGABYTE if sys.platform == "darwin" else 1024),
        "silence": max(later - earlier for earlier, later in pairwise(ticks)),
    }


def main() -> None:
    print("| Export | Turns | Seconds | CPU seconds | Peak MB | Longest gap in progress (s) |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export"
        for name, write, size in EXPORTS:
            write(path, size)
            command = [sys.executable, "-m", "benchmarks.imports", str(path)]
            row = json.loads(subprocess.check_output(command))
            print(
                f"| {name}, {size} MB | {row['turns']:,} | {row['seconds']:.2f} | {row['cpu']:.2f} "
                f"| {row['peak']:.0f} | {row['silence']:.2f} |"
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(Path(sys.argv[1]))))
    else:
        main()
