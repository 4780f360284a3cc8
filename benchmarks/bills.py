"""The modelled bill of each session against the one that its usage records.

python -m benchmarks.bills FOLDER… [--each]

Each FOLDER holds logs with usage, such as Claude Code's or Codex's; docs/figures.md says where to
get public ones. "No misses" is the same replay with each log's rate of misses switched off.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.senders import RequestLog, history_log
from memdash.cost.traffic import Traffic
from memdash.importers.load import load_path


def without_misses(log: RequestLog) -> RequestLog:
    assert log.recorded
    sent = log.recorded.sent
    none = np.zeros(len(sent))
    sent = replace(sent, miss_rate=none, late_miss_rate=none)
    return replace(log, recorded=replace(log.recorded, sent=sent))


def measure(title: str, logs: list[RequestLog], listed: bool) -> None:
    if not (checked := reconcile(logs, Pricing())):
        print("  no log has usage")
        return
    sessions: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for log, one in zip(logs, checked.conversations, strict=True):
        sessions[log.session] += one.usd, one.modelled_usd
    errors = {name: modelled / usd - 1 for name, (usd, modelled) in sessions.items() if usd}
    sizes, total = np.abs([*errors.values()]), checked.total
    print(
        f"  {title}: {total.requests:,} requests, recorded ${total.usd:,.2f}, modelled "
        f"{total.error:+.1%}; {(sizes <= 0.2).sum()} of {len(sizes)} sessions within 20%, "
        f"median {np.median(sizes):.1%}, worst {sizes.max():.1%}"
    )
    for name, error in errors.items() if listed else ():
        print(f"    {name[:40]:40} ${sessions[name][0]:8.2f} {error:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--each", action="store_true", help="list the sessions one by one")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print(folder)
        logs = [history_log(Traffic.of(scenario)) for scenario in load_path(folder).scenarios]
        logs = [log for log in logs if log.recorded]
        measure("replayed", logs, arguments.each)
        measure("no misses", [*map(without_misses, logs)], listed=False)


if __name__ == "__main__":
    main()
