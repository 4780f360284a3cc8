"""The Stress page's default figures, and the time that they take.

python -m benchmarks.stress [--memory a,b] [--embeddings]

`benchmarks.dashboard` times the whole page in a browser, cold and cached.
"""

import argparse
from time import perf_counter

from memdash.cli.output import print_table
from memdash.replay.spec import Spec
from memdash.report.stress import rates
from memdash.studies.stress import stress_sweeps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", default=",".join(Spec().memories))
    parser.add_argument("--embeddings", action="store_true")
    arguments = parser.parse_args()
    spec = Spec(tuple(arguments.memory.split(",")), embeddings=arguments.embeddings)
    started = perf_counter()
    sweeps = stress_sweeps(spec)
    seconds = perf_counter() - started
    for axis, sweep in sweeps.items():
        print_table(
            (axis.capitalize(), *sweep),
            ((memory, *curve) for memory, curve in rates(sweep).items()),
        )
    print(f"Evidence found, on generated conversations, in {seconds:.2f} s")


if __name__ == "__main__":
    main()
