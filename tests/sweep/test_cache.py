import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from memdash.library.choice import chosen_spec
from memdash.replay.spec import Spec
from memdash.sweep import cache, trial
from memdash.sweep.compare import run_benchmark
from tests.logs import order_desk

SPEC = Spec(("window", "bm25"), 200)
DESKS = [order_desk(3, name="north"), order_desk(4, name="south")]


@pytest.fixture
def passes(monkeypatch):
    """The title of each pass that really ran."""
    ran, run = [], trial.Pass.run
    monkeypatch.setattr(
        trial.Pass, "run", lambda self, parts: (ran.append(self.title), run(self, parts))[1]
    )
    return ran


def test_a_second_run_comes_from_disk_and_any_change_runs_again(passes, monkeypatch):
    with cache.caching():
        first = run_benchmark(DESKS, SPEC)
        assert (run_benchmark(DESKS, SPEC), len(passes)) == (first, 4)
        run_benchmark([DESKS[0], order_desk(4, seed=1, name="south")], SPEC)
        assert len(passes) == 6
        run_benchmark(DESKS, replace(SPEC, budget=201))
        assert len(passes) == 10
        monkeypatch.setattr(cache, "_code_digest", lambda: b"a later memdash")
        run_benchmark(DESKS, SPEC)
        assert len(passes) == 14


def test_a_stopped_sweep_goes_on_where_it_was(passes):
    def stop(done, doing):
        if done >= 0.75:
            raise KeyboardInterrupt

    with cache.caching():
        with pytest.raises(KeyboardInterrupt):
            run_benchmark(DESKS, SPEC, stop)
        run_benchmark(DESKS, SPEC)
    assert len(passes) == len(set(passes)) == 4


def test_a_plug_in_always_runs(passes):
    spec = chosen_spec("tests.memories.plugins.samples:Newest", {})
    with cache.caching():
        run_benchmark(DESKS[:1], spec)
        run_benchmark(DESKS[:1], spec)
    assert len(passes) == 2


def test_an_owners_entries_go_without_a_trace_and_all_is_private(memdash_home):
    for owner, desk in zip(("ann", "bob"), DESKS, strict=True):
        with cache.caching(owner):
            run_benchmark([desk], SPEC)
    cache.forget("ann")
    files = [each for each in memdash_home.rglob("*") if each.is_file()]
    stored = b"".join(map(Path.read_bytes, files))
    assert b"north" not in stored and b"south" in stored
    assert not any(each.stat().st_mode & 0o077 for each in files)


def test_it_is_bounded(memdash_home, monkeypatch):
    monkeypatch.setenv(cache.SIZE_VARIABLE, "1")
    with cache.caching():
        for number in range(40):
            cache.keep(os.urandom(100_000), number)
        assert cache.recalled(0) is None
    assert (memdash_home / "cache/results/cache.db").stat().st_size < 2 * 2**20


def test_a_home_that_cannot_be_written_only_makes_it_slower(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MEMDASH_HOME", str(tmp_path / "file" / "home"))
    with cache.caching():
        assert run_benchmark(DESKS, SPEC).outcomes


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_workers_end_with_a_parent_that_is_killed(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, pathlib, time\n"
        "def memory():\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    time.sleep(600)\n"
    )
    command = [sys.executable, "-m", "memdash", "decide", "--jobs", "2", "--memory", "slow:memory"]
    parent = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    def is_running(file):
        status = Path(f"/proc/{file.stem}/status")
        return status.exists() and "zombie" not in status.read_text()

    def wait_for(condition):
        deadline = time.monotonic() + 50
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    try:
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
    finally:
        parent.send_signal(signal.SIGKILL)
        parent.wait()
    wait_for(lambda: not any(map(is_running, tmp_path.glob("*.pid"))))
