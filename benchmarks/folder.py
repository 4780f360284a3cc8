"""How long the commands take on a folder of coding agents' logs, and how much memory.

python -m benchmarks.folder decide FOLDER…     `memdash decide` on them all
python -m benchmarks.folder gigabyte FOLDER…   the same, on copies of them that make a gigabyte
python -m benchmarks.folder longer LOG         decide, report and run on a log, and ten times it
python -m benchmarks.folder page FOLDER…       from `memdash open` to the Decide page's first points

The logs are Claude Code's; docs/figures.md says where to get public ones. Nothing is cached.
Memory is the sum over the command and its workers, and is read from /proc.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memdash.conversation.model import Scenario
from memdash.conversation.write import to_json
from memdash.importers.load import load_path

_ID = re.compile(rb'("(?:uuid|parentUuid|sessionId|requestId|agentId)": ?"|"msg_)')


def resident(pid: int) -> int:
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        children = " ".join(f.read_text() for f in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(resident(int(child)) for child in children.split())
    return 0


def timed(*arguments: object) -> tuple[float, str]:
    """Runs a command, prints what it took, and gives its CPU seconds and its output."""
    before, started, peak = os.times(), time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-m", "memdash", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, resident(process.pid))
            time.sleep(0.1)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        print(
            f"{arguments[0]}: {time.monotonic() - started:.1f} s, {cpu:.1f} s of CPU, "
            f"{peak / 1e9:.2f} GB, exit code {process.returncode}"
        )
        output.seek(0)
        return cpu, output.read()


def decide(folders: list[Path], scratch: Path) -> None:
    size = sum(file.stat().st_size for folder in folders for file in folder.rglob("*.jsonl"))
    print(f"{size / 1e6:,.0f} MB")
    found = json.loads(timed("decide", *folders, "--json")[1])
    print(found["headline"], *(note for note in found["caveats"] if "sample" in note), sep="\n")


def gigabyte(folders: list[Path], scratch: Path) -> None:
    """Each copy has ids of its own, or it would be read as a repeat."""
    files, size, copy = [file for folder in folders for file in folder.rglob("*.jsonl")], 0, 0
    while size < 1e9:
        copy += 1
        for file in files:
            content = _ID.sub(rb"\g<1>%d" % copy, file.read_bytes())
            size += (scratch / f"{copy}-{file.name}").write_bytes(content) if size < 1e9 else 0
    decide([scratch], scratch)


def lengthened(log: Scenario, times: int) -> Scenario:
    """The log played again and again, with its usage and so with a compaction between playings."""
    span = max(t.at for t in log.turns if t.at) - min(t.at for t in log.turns if t.at)
    turns = (
        replace(
            turn,
            number=turn.number + lap * len(log.turns),
            at=turn.at and turn.at + lap * span,
            calls=tuple(replace(call, id=f"{call.id}-{lap}") for call in turn.calls),
            call_id=turn.call_id and f"{turn.call_id}-{lap}",
        )
        for lap in range(times)
        for turn in log.turns
    )
    return replace(log, entries=tuple(turns))


def longer(files: list[Path], scratch: Path) -> None:
    log = max(load_path(files[0]).scenarios, key=lambda each: len(each.turns))
    print(f"{sum(bool(turn.usage) for turn in log.turns)} requests")
    for times in (1, 10):
        (scratch / f"{times}.json").write_text(to_json([lengthened(log, times)]), "utf-8")
    for command, *flags in (("decide",), ("report", "-o", scratch / "memo.html"), ("run",)):
        once, tenfold = (timed(command, scratch / f"{n}.json", *flags)[0] for n in (1, 10))
        print(f"  ten times the length: {tenfold / once:.1f} times the CPU")


def page(folders: list[Path], scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    from tests.browser import Visitor, launch, serve

    with sync_playwright() as playwright:
        browser = launch(playwright, shutil.which("chromium"), "--disable-gpu")
        started = time.monotonic()
        with serve(scratch, "open", *(str(folder.resolve()) for folder in folders)) as server:
            served = time.monotonic()
            tab = Visitor(browser, server.url).page
            tab.goto(re.findall(r"http://\S+", (scratch / "server.log").read_text())[-1])
            tab.locator(".scatterlayer .point").first.wait_for(timeout=600_000)
            print(f"The link is printed after {served - started:.1f} s. From following it:")
            print(f"  the first chart, on {tab.url}: {time.monotonic() - served:.1f} s")
            tab.get_by_text("How to adopt it").or_(
                tab.get_by_text("What you can change")
            ).first.wait_for(timeout=600_000)
            print(f"  the verdict: {time.monotonic() - served:.1f} s")


def main() -> None:
    measures = {each.__name__: each for each in (decide, gigabyte, longer, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    os.environ["MEMDASH_CACHE_MB"] = "0"
    with tempfile.TemporaryDirectory() as scratch:
        measures[arguments.measure](arguments.paths, Path(scratch))


if __name__ == "__main__":
    main()
