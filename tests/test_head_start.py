import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from memdash.api import run_benchmark, run_for_evidence, with_answers
from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.replay.spec import Spec

BEGIN = """
import multiprocessing, sys
from memdash import head_start
from memdash.replay.spec import Spec
from memdash.conversation.bundled import bundled_scenarios
multiprocessing.set_start_method(sys.argv[1])
head_start.begin()
(helper,) = multiprocessing.active_children()
chats = bundled_scenarios()
"""


def python(script, method="spawn"):
    command = [sys.executable, "-c", BEGIN + script, method]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def untimed(run):
    return [replace(outcome, latency_ms=0) for outcome in run.outcomes]


def test_a_run_in_two_steps_is_the_run_in_one():
    scenarios = [*bundled_scenarios()[-3:], *bundled_agent_logs()[:1]]
    spec = Spec(("history", "bm25", "window"), budget=64, context_limit=1_500)
    first, whole = run_for_evidence(scenarios, spec), run_benchmark(scenarios, spec)
    assert not any(outcome.answer for outcome in first.outcomes)
    assert any(outcome.answer for outcome in whole.outcomes)
    assert untimed(with_answers(first)) == untimed(whole)


def test_the_results_serve_the_default_settings_and_no_others():
    done = python("""
assert head_start.result("evidence", chats[1:], Spec()) is None
assert head_start.result("evidence", chats, Spec(budget=100)) is None
run = head_start.result("evidence", chats, Spec())
assert (run.scenarios, run.spec) == (chats, Spec())
print(len(run.outcomes), sum(len(chat.queries) for chat in chats))
""")
    outcomes, questions = map(int, done.stdout.split())
    assert (outcomes, done.stderr) == (3 * questions, "")


def test_a_helper_that_dies_leaves_the_work_to_the_page():
    done = python('helper.kill(); print(head_start.result("requests", chats, Spec()))')
    assert (done.stdout, done.stderr) == ("None\n", "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_helper_does_not_outlive_a_server_that_was_killed():
    # It shares the server's output, so `python` returns only when both have ended.
    done = python("import os, signal; os.kill(os.getpid(), signal.SIGKILL)", "fork")
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, "")
