import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Turn
from memdash.paths import app_folder
from memdash.replay.spec import Spec
from memdash.report.changes import changes_between
from memdash.scoring.run import Run
from memdash.store.run_format import decode, encode
from memdash.store.runs import delete_runs, list_runs, load_run, runs_path, save_run
from memdash.sweep.compare import run_benchmark
from tests.runs import outcome, results, run_of

OUTAGE = app_folder() / "scenarios" / "db_outage.json"
SMALL = run_of(*results("graph", "+-"))
WRITER = """
import sys
from memdash.store.runs import save_run
from tests.runs import results, run_of

print("ready", flush=True)
sys.stdin.readline()
for count in range(15):
    print(save_run(run_of(*results("graph", "+-")), f"{sys.argv[1]} {count}"), flush=True)
"""
# Saves a run too large for SQLite's cache, and stops after the insert, before the commit.
STALLED_WRITER = """
import os, sys
from contextlib import contextmanager
from memdash.database import Database
from memdash.store.runs import save_run
from tests.runs import outcome, run_of

transaction = Database.transaction

@contextmanager
def stalling(self, write=False):
    with transaction(self, write=write) as connection:
        yield connection
        if write:
            print("ready", flush=True)
            sys.stdin.readline()

Database.transaction = stalling
save_run(run_of(outcome("graph", 1, context=(os.urandom(4_000_000).hex(),))))
"""


def start(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=app_folder(), text=True, **pipes)
    assert process.stdout.readline() == "ready\n"
    return process


def change_file(statement):
    with closing(sqlite3.connect(runs_path())) as connection, connection:
        connection.execute(statement)


def test_a_real_run_comes_back_equal():
    spec = Spec(
        aliases=(("the db", "Postgres"),), many_valued=(("USES", True),), context_limit=9000
    )
    run = run_benchmark(bundled_scenarios(), spec)
    assert load_run(save_run(run)) == run


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "b", ""]) | st.text(), max_size=4), max_size=5))
def test_any_contexts_come_back_equal(contexts):
    outcomes = [outcome("rag", n, context=tuple(lines)) for n, lines in enumerate(contexts)]
    turns = tuple(Turn(n, "\ud800", "".join(lines)) for n, lines in enumerate(contexts))
    run = Run(Spec(), (Scenario("talk", turns),), tuple(outcomes))
    assert decode(encode(run)) == run


def test_looking_creates_no_file():
    assert list_runs() == []
    with pytest.raises(MemdashError, match="no saved run 1"):
        load_run(1)
    assert not runs_path().exists()


def test_deleting_is_all_or_nothing_wipes_the_text_and_frees_no_number():
    first, second = save_run(SMALL), save_run(SMALL, "Confidential")
    with pytest.raises(MemdashError, match="no saved run 9"):
        delete_runs([second, 9])
    assert [each.id for each in list_runs()] == [second, first]
    delete_runs([second])
    assert b"Confidential" not in runs_path().read_bytes()
    assert save_run(SMALL) == second + 1


def test_two_writers_at_once_lose_nothing():
    with start(WRITER, "left") as left, start(WRITER, "right") as right:
        for writer in (left, right):  # together, so that they race to create the file too
            print(file=writer.stdin, flush=True)
        numbers = [int(line) for writer in (left, right) for line in writer.stdout]
    assert sorted(numbers) == list(range(1, 31))
    assert len({each.title for each in list_runs()}) == 30
    assert all(load_run(number) == SMALL for number in numbers)


def test_a_kill_in_mid_write_leaves_the_earlier_runs_and_nothing_else():
    save_run(SMALL)
    size = runs_path().stat().st_size
    with start(STALLED_WRITER) as writer:
        writer.kill()
    assert runs_path().stat().st_size > size + 1_000_000
    assert [load_run(each.id) for each in list_runs()] == [SMALL]
    assert save_run(SMALL) == 2


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "newer memdash"),
        ("UPDATE runs SET run = substr(run, 1, 40)", "is damaged"),
        ("DROP TABLE runs", "is damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_explained_and_left_alone(memdash, statement, message):
    save_run(SMALL)
    change_file(statement)
    before = runs_path().read_bytes()
    code, _, err = memdash("runs", 1)
    assert (code, runs_path().read_bytes()) == (2, before)
    assert message in " ".join(err.split())


def test_runs_are_compared_by_wording_with_the_worse_first():
    before = run_of(*results("graph", "+-+"))
    moved = [outcome("graph", n + 5, n != 3, question=f"Question {n}?") for n in (1, 2, 3)]
    pairs = changes_between(before, run_of(*moved)).pairs
    assert [(p.before.turn, p.change) for p in pairs] == [(3, "worse"), (2, "better"), (1, "same")]


def test_runs_under_different_protocols_are_not_compared():
    with pytest.raises(MemdashError, match="same protocol"):
        changes_between(SMALL, run_of(*SMALL.outcomes, protocol="article"))


def test_saving_listing_comparing_and_deleting_on_the_command_line(memdash):
    memdash("run", OUTAGE, "--memory", "graph")
    assert not runs_path().exists()
    printed = memdash("run", OUTAGE, "--memory", "graph", "--save", "--json", "--no-ladder")[1]
    memdash("run", OUTAGE, "--memory", "graph", "--budget", 16, "--save", "--title", "[b]Tight")
    assert json.loads(memdash("runs", 1, "--json")[1]) | {"ladder": []} == json.loads(printed)
    assert "[b]Tight" in memdash("runs")[1]
    changes = json.loads(memdash("runs", 1, 2, "--json")[1])["changes"]
    assert changes[0]["change"] == "worse"
    assert memdash("runs", 1, "--delete")[0] == 0
    assert [each["id"] for each in json.loads(memdash("runs", "--json")[1])["runs"]] == [2]


def test_a_conversation_under_another_name_is_matched_by_its_text():
    first = bundled_scenarios()[0]
    before, after = (run_benchmark([s], Spec()) for s in (first, replace(first, name="copy")))
    assert len(changes_between(before, after).pairs) == len(before.outcomes)
