"""Reading agents' logs: the totals against an independent count, and the time and memory.

    python -m benchmarks.agent_logs count FOLDER...
    python -m benchmarks.agent_logs speed FOLDER [MEGABYTES]

For `count`, each FOLDER holds logs of Claude Code, Codex, OpenCode or mini-swe-agent. For `speed`
it holds Claude Code's, such as ~/.claude/projects. They are copied under new ids until they fill a
folder of 1,024 MB, and then one file of that size. Each reading runs in a process of its own, so
that the peak memory is its own.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

from memdash.conversation.limits import MEGABYTE
from memdash.importers.load import load_path

_ID = re.compile(r'("(?:uuid|\w+Uuid|sessionId|agentId|id|tool_use_id)": ?"[^"]*)')

# What is counted, an id that keeps it from counting twice, and how much it counts.
Item = tuple[str, object, int]


def claude_code(line: dict[str, Any]) -> Iterator[Item]:
    if line["type"] == "progress" and line["data"]["type"] == "agent_progress":
        line = line["data"]["message"]
    message = line.get("message") or {}
    for block in message["content"] if isinstance(message.get("content"), list) else []:
        if block["type"] == "tool_use":
            yield "calls", block["id"], 1
        elif block["type"] == "tool_result":
            yield "results", block["tool_use_id"], 1
    if line["type"] == "assistant" and message["model"] != "<synthetic>":
        counts = (n for key, n in message["usage"].items() if key.endswith("input_tokens"))
        yield "prompt", message["id"], sum(counts)


def codex(line: dict[str, Any]) -> Iterator[Item]:
    payload = line["payload"]
    kind = payload.get("type", "")
    if line["type"] == "response_item" and kind.endswith(("_call", "_output")):
        yield "calls" if kind.endswith("_call") else "results", str(line), 1
    elif (
        kind == "token_count"
        and (info := payload["info"])
        and info["last_token_usage"]["input_tokens"]
    ):
        yield "prompt", str(info["total_token_usage"]), info["last_token_usage"]["input_tokens"]


def opencode(session: dict[str, Any]) -> Iterator[Item]:
    for part in (part for message in session["messages"] for part in message["parts"]):
        if part["type"] == "tool":
            yield "calls", part["id"], 1
            yield "results", part["id"], part["state"]["status"] in ("completed", "error")
        elif part["type"] == "step-finish" and (tokens := part["tokens"]).get("total"):
            yield "prompt", part["id"], tokens["input"] + sum(tokens["cache"].values())


def mini_swe_agent(run: dict[str, Any]) -> Iterator[Item]:
    """Whatever follows a reply is the result of its call, unless the harness rejected it."""
    for number, message in enumerate(run["messages"][2:]):
        key = (run["instance_id"], number)
        if message["role"] == "assistant":
            yield "prompt", key, message["extra"]["response"]["usage"]["prompt_tokens"]
        elif not message["content"].startswith("Please always provide EXACTLY ONE"):
            yield from (("calls", key, 1), ("results", key, 1))


def records(file: Path) -> Iterator[dict[str, Any]]:
    data = file.read_bytes()
    for text in [data] if data.startswith(b"{\n") else data.splitlines():
        with suppress(ValueError):
            yield json.loads(text)


def count(folder: Path) -> None:
    scenarios = load_path(folder).scenarios
    turns = [turn for each in scenarios for turn in each.turns if not turn.inherited]
    usage = [turn.usage for turn in turns if turn.usage]
    usage += [counts for each in scenarios for _, counts in each.side_requests]
    calls, results = sum(len(t.calls) for t in turns), sum(t.role == "tool" for t in turns)
    ours = (calls, results, len(usage), sum(each.prompt for each in usage))

    writer = str(scenarios[0].written_by)
    items = {"claude-code": claude_code, "codex": codex, "opencode": opencode}.get(writer)
    found: dict[str, dict[object, int]] = {"calls": {}, "results": {}, "prompt": {}}
    for file in folder.rglob("*.jsonl" if items else "*.traj.json"):
        for record in records(file):
            for what, key, amount in (items or mini_swe_agent)(record):
                found[what][key] = amount
    calls, results, prompt = (sum(amounts.values()) for amounts in found.values())
    for name, row in (("memdash", ours), ("Apart", (calls, results, len(found["prompt"]), prompt))):
        print(f"| {writer}, {len(scenarios)} | {name} | {' | '.join(f'{n:,}' for n in row)} |")


def write_copies(logs: list[Path], folder: Path, megabytes: int, joined: bool) -> None:
    size = 0
    for number, log in enumerate(cycle(logs)):
        with (folder / f"{0 if joined else number}.jsonl").open("ab") as file:
            text = _ID.sub(rf"\g<1>-{number}", log.read_text(encoding="utf-8").strip())
            size += file.write(f"{text}\n".encode())
        if size >= megabytes * MEGABYTE:
            return


def measure(folder: Path) -> str:
    start = time.process_time()
    turns = sum(len(each.turns) for each in load_path(folder).scenarios)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (MEGABYTE if sys.platform == "darwin" else 1024)
    return f"{turns:,} | {time.process_time() - start:.0f} | {megabytes:.0f}"


def speed(source: Path, megabytes: int) -> None:
    logs = sorted(source.rglob("*.jsonl"))  # not held here, as a child inherits this peak memory
    print("| Logs | Turns | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    for joined in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            write_copies(logs, Path(folder), megabytes, joined)
            command = [sys.executable, "-m", "benchmarks.agent_logs", "--measure", folder]
            figures = subprocess.check_output(command, text=True).strip()
            name = "One file" if joined else "A folder"
            print(f"| {name} of {megabytes:,} MB | {figures} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", path]:
            print(measure(Path(path)))
        case ["count", *paths]:
            print("| Logs | Count | Calls | Results | Requests | Prompt tokens |")
            print("|---|---|--:|--:|--:|--:|")
            for path in paths:
                count(Path(path))
        case ["speed", path, *size]:
            speed(Path(path), int(size[0]) if size else 1024)
        case _:
            sys.exit(__doc__)
