"""What `AgentMemory.messages` adds to a request, and what importing it takes.

    python -m benchmarks.live [MEMORY...]

The session has 1,000 requests with one call each, a result of about 400 tokens, and a message from
the user at every 25th. The budget is 32,000 tokens. Times are CPU milliseconds.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from typing import Any

from memdash import AgentMemory

REQUESTS, BUDGET = 1_000, 32_000
_IMPORT = """\
import time
from memdash import AgentMemory
AgentMemory("working-set").messages([{"role": "user", "content": "Hi"}])
print(time.process_time())"""


def step(form: str, number: int, chance: random.Random) -> list[Any]:
    name, arguments = f"call_{number}", {"path": f"src/module_{chance.randrange(300)}.py"}
    lines = (f"def handler_{chance.randrange(9999)}(event): return event" for _ in range(42))
    result = "\n".join(lines)
    if form == "Anthropic":
        thinking = {"type": "thinking", "thinking": "Next.", "signature": name}
        call = {"type": "tool_use", "id": name, "name": "read", "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": name, "content": result}
        return [
            {"role": "assistant", "content": [thinking, call]},
            {"role": "user", "content": [answer]},
        ]
    function = {"name": "read", "arguments": json.dumps(arguments)}
    if form == "Responses":
        return [
            {"type": "reasoning", "id": f"rs_{number}", "summary": []},
            {"type": "function_call", "call_id": name, **function},
            {"type": "function_call_output", "call_id": name, "output": result},
        ]
    from openai.types.chat import ChatCompletionMessage

    calls = [{"id": name, "type": "function", "function": function}]
    reply = ChatCompletionMessage.model_validate({"role": "assistant", "tool_calls": calls})
    return [reply, {"role": "tool", "tool_call_id": name, "content": result}]


def timed(name: str, form: str) -> list[float]:
    memory, chance, times = AgentMemory(name, budget=BUDGET), random.Random(0), []
    history: list[Any] = []
    for number in range(REQUESTS):
        if number % 25:
            history += step(form, number, chance)
        else:
            history += [{"role": "assistant", "content": "That part is done."}] * bool(number)
            history.append({"role": "user", "content": f"Now see to part {number}."})
        start = time.process_time()
        memory.messages(history)
        times.append((time.process_time() - start) * 1000)
    return times


def main() -> None:
    starts = [float(subprocess.check_output([sys.executable, "-c", _IMPORT])) for _ in range(5)]
    print(f"Python's start, the import and a first request: {1000 * min(starts):.0f} ms\n")
    print("| Memory | Messages | Mean | Median of the last 100 | 99th percentile |")
    print("|---|---|--:|--:|--:|")
    for name in sys.argv[1:] or ("working-set", "clearing", "window", "ranked"):
        for form in ("Chat, as SDK objects", "Responses", "Anthropic"):
            times = timed(name, form)
            figures = statistics.fmean(times), statistics.median(times[-100:]), sorted(times)[-10]
            print(
                f"| `{name}` | {form} | {' | '.join(f'{ms:.1f}' for ms in figures)} |", flush=True
            )


if __name__ == "__main__":
    main()
