"""Parallel runs give what a serial run gives, plug-ins included."""

import socket
from dataclasses import replace

import pytest

from memdash import MemdashError
from memdash.conversation.bundled import bundled_scenarios
from memdash.library.choice import chosen_spec
from memdash.replay import workers
from memdash.replay.spec import Spec
from memdash.sweep.compare import run_benchmark
from tests.memories.plugins import samples
from tests.sweeping import sweep_budgets

SCENARIOS = bundled_scenarios()[:3]


def sweep(**where):
    memories = [
        "graph",
        "window",
        "tests.memories.plugins.samples:Exits",
        {"mine": lambda: samples.Newest()},
    ]
    runs = sweep_budgets(SCENARIOS, chosen_spec(memories, {}), [64, 256], **where)
    return [
        (
            run.spec,
            [replace(outcome, latency_ms=0) for outcome in run.outcomes],
            [replace(ingest, ingest_ms=0) for ingest in run.ingests],
        )
        for run in runs.values()
    ]


def test_two_jobs_match_one():
    done = []
    assert sweep(jobs=2, progress=lambda share, doing: done.append(share)) == sweep()
    assert done == sorted(done) and done[-1] == 1


def test_built_in_memories_give_the_same_on_two_jobs():
    serial, parallel = (run_benchmark(SCENARIOS, Spec(), jobs=jobs) for jobs in (1, 2))
    assert [replace(each, latency_ms=0) for each in parallel.outcomes] == [
        replace(each, latency_ms=0) for each in serial.outcomes
    ]


def test_a_dask_cluster_matches_a_serial_run():
    distributed = pytest.importorskip("distributed", reason='needs the "dask" extra')
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        assert sweep(cluster=cluster.scheduler_address) == sweep()
        assert cluster.scheduler.n_tasks >= len(SCENARIOS) * 4
        assert len(cluster.scheduler.workers) == 2  # it is someone else's, so it stays up


def test_a_scheduler_that_is_not_running_is_named(monkeypatch):
    pytest.importorskip("distributed", reason='needs the "dask" extra')
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(MemdashError, match="No Dask scheduler"):
            sweep(cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_a_worker_that_dies_is_explained():
    with pytest.raises(MemdashError, match="A worker died"):
        run_benchmark(SCENARIOS, chosen_spec(samples.KillsItsProcess, {}), jobs=2)


@pytest.mark.parametrize(
    ("spec", "jobs"), [(Spec(), 0), (Spec(model_roles=("reader",)), 2)], ids=["none", "model"]
)
def test_impossible_jobs_are_refused(spec, jobs):
    with pytest.raises(MemdashError, match="jobs"):
        run_benchmark(SCENARIOS, spec, jobs=jobs)
