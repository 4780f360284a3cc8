"""The modelled bill of each agent log against the one that its usage records.

python -m benchmarks.bills FOLDER [--each]

FOLDER holds Claude Code's project folders, such as test/test_data/real_projects of
github.com/iansherr/claude-code-log. "As it ran" restarts the history where the agent compacted;
"full history" is the row that `memdash cost` prints, which never does.
"""

import argparse
from pathlib import Path

import numpy as np

from memdash.cost.bills import bill_of
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.senders import history_log
from memdash.cost.traffic import Traffic
from memdash.scenario.load import load_path

TUNED = ("claude-code-log-sample", "worktrees", "claude_p")


def errors(folders: list[Path], each: bool) -> np.ndarray:
    """A row for each log with usage: the relative error as it ran, and of full history."""
    rows = []
    for scenario in (found for folder in folders for found in load_path(folder).scenarios):
        log = history_log(Traffic.of(scenario))
        if not (checked := reconcile([log], Pricing())) or not log.recorded.fit:
            continue
        one = checked.conversations[0]
        rows.append((one.error, bill_of([log], Pricing()).cached_usd / one.usd - 1))
        if each:
            print(
                f"  {scenario.name[:30]:30} {one.requests:4} requests, prefix {one.fit.prefix:6,}, "
                f"scale {one.fit.scale:.2f}, {one.compactions} compactions: recorded "
                f"${one.usd:.3f}, as it ran {rows[-1][0]:+.1%}, full history {rows[-1][1]:+.1%}"
            )
    return np.abs(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", action="store_true", help="list the tuned logs one by one")
    arguments = parser.parse_args()
    folders = sorted(path for path in arguments.folder.iterdir() if path.is_dir())
    for title, tuned in (("Tuned on", True), ("Not tuned on", False)):
        chosen = [folder for folder in folders if folder.name.endswith(TUNED) == tuned]
        found = errors(chosen, arguments.each and tuned)
        print(f"{title}: {len(found)} logs")
        for name, column in zip(("as it ran", "full history"), found.T, strict=False):
            print(f"  {name}: median error {np.median(column):.1%}, largest {column.max():.1%}")


if __name__ == "__main__":
    main()
