"""The Stress page's default figures, topical noise first, and the time that they take.

python -m benchmarks.stress [--memory a,b] [--embeddings]

`benchmarks.dashboard` times the whole page in a browser, cold and cached.
"""

import argparse
from time import perf_counter

from memdash.cli.output import print_table
from memdash.replay.spec import Spec
from memdash.report.stress.charts import sweep_chart
from memdash.report.stress.text import AXES, flip_sentence, rates
from memdash.scoring.summary import MEASURES
from memdash.studies.stress import stress_sweeps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", default=",".join(Spec().memories))
    parser.add_argument("--embeddings", action="store_true")
    arguments = parser.parse_args()
    spec = Spec(tuple(arguments.memory.split(",")), embeddings=arguments.embeddings)
    for measure, title in MEASURES.items():
        started = perf_counter()
        sweeps = stress_sweeps(spec, measure)
        computed = perf_counter()
        for sweep in sweeps.values():
            sweep_chart(sweep)
        drawn = perf_counter()
        for axis, sweep in sweeps.items():
            print_table(
                (AXES[axis], *(step.label for step in sweep.steps)),
                ((memory, *curve) for memory, curve in rates(sweep).items()),
                f"{title}, generated conversations. {flip_sentence(sweep)}",
            )
        print(f"{title}: sweeps {computed - started:.2f} s, charts {drawn - computed:.2f} s\n")


if __name__ == "__main__":
    main()
