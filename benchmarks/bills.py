"""The modelled bill of each agent log against the one that its usage records.

python -m benchmarks.bills FOLDER [--each]

FOLDER holds Claude Code's project folders, such as test/test_data/real_projects of
github.com/iansherr/claude-code-log. The modelled bill replays the agent's compactions and
abandoned requests; the row for full history in `memdash cost` does not.
"""

import argparse
from pathlib import Path

import numpy as np

from memdash.cost.bills import bill_of
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.cost.senders import history_log
from memdash.cost.traffic import Traffic
from memdash.importers.load import load_path

TUNED = ("claude-code-log-sample", "worktrees", "claude_p")


def measure(folders: list[Path], listed: bool) -> None:
    scenarios = [each for folder in folders for each in load_path(folder).scenarios]
    logs = [history_log(Traffic.of(scenario)) for scenario in scenarios]
    logs = [log for log in logs if log.recorded]
    if not (checked := reconcile(logs, Pricing())):
        print("  no log has usage")
        return
    total, each = checked.total, checked.conversations
    print(
        f"  {len(each)} logs, {total.requests} requests ({total.side_requests} left no "
        f"turn), {total.compactions} compactions: recorded ${total.usd:.2f}, "
        f"modelled ${total.modelled_usd:.2f}"
    )
    recorded = np.array([one.usd for one in each])
    history = np.array([bill_of([log], Pricing()).cached_usd for log in logs])
    errors = {
        "modelled": np.array([one.error for one in each]),
        "full history": history / recorded - 1,
    }
    for name, error in errors.items():
        print(
            f"  {name}: median error {np.median(abs(error)):.1%}, "
            f"from {error.min():+.1%} to {error.max():+.1%}"
        )
    for one in each if listed else ():
        print(
            f"    {one.scenario[:40]:40} {one.requests:4} requests, prefix {one.fit.prefix:6,}, "
            f"scale {one.fit.scale:.2f}: ${one.usd:.3f}, {one.error:+.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", action="store_true", help="list the tuned logs one by one")
    arguments = parser.parse_args()
    folders = sorted(path for path in arguments.folder.iterdir() if path.is_dir())
    for title, tuned in (("Tuned on", True), ("Not tuned on", False)):
        chosen = [folder for folder in folders if folder.name.endswith(TUNED) == tuned]
        print(title)
        measure(chosen, arguments.each and tuned)


if __name__ == "__main__":
    main()
