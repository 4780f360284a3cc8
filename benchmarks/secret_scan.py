"""How many secrets are found in conversations, and how fast. It prints none of them.

python benchmarks/secret_scan.py FOLDER…
"""

import sys
import time
from pathlib import Path

from memdash.importers.load import load_path

for path in map(Path, sys.argv[1:]):
    scenarios = load_path(path).scenarios
    megabytes = sum(len(turn.body) for each in scenarios for turn in each.turns) / 1e6
    started = time.process_time()
    found = {secret for each in scenarios for secret in each.secrets}
    seconds = time.process_time() - started
    print(
        f"{path}: {len(found):,} secrets in {sum(bool(each.secrets) for each in scenarios):,} of "
        f"{len(scenarios):,} conversations; {megabytes:.1f} MB of text in {seconds:.1f} s of CPU"
    )
