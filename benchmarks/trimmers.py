"""The frameworks' trimmers beside `working-set` and `clearing`, on real logs.

    python -m benchmarks.trimmers LOGS BUDGET[,BUDGET...]

It needs the "langchain" and "openai-agents" extras. A bill is a share of the bill for full history,
each cached as best suits it.
"""

import sys

import memdash

NAMES = ("working-set", "clearing", "langchain-clear", "langchain-trim", "agents-trimmer")


def main(logs: str, budgets: str) -> None:
    sizes = [int(each) for each in budgets.split(",")]
    found = memdash.decide(logs, memories=NAMES, budgets=sizes, everything=True)
    points = {(each["memory"], each["budget"]): each for each in found.to_dict()["points"]}
    whole = points["history", None]
    print(f"{whole['tests']:,} tests\n")
    print("| Set-up | Budget | Steps kept | Bill | Requests that are invalid or lose the task |")
    print("|---|--:|--:|--:|---|")
    for (name, budget), point in points.items():
        if name in NAMES:
            faults = ", ".join(f"{fault} {count:,}" for fault, count in point["faults"].items())
            bill = point["monthly_usd"] / whole["monthly_usd"]
            size = f"{budget:,}" if budget else "–"
            print(f"| `{name}` | {size} | {point['accuracy']:.1%} | {bill:.2f} | {faults or '–'} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
