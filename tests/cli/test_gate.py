"""The gates for CI, and logs that were already trimmed."""

import json

import pytest

from memdash import AgentMemory
from tests.loops import scripted_log


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "log.json").write_text(json.dumps(scripted_log()))
    return path


def test_the_limit_is_on_the_bill_that_decide_shows(memdash, log):
    set_up = (log, "--memory", "clearing", "--budget", 500, "--volume", 700, "--model", "gpt-5")
    usd = json.loads(memdash("decide", *set_up, "--json")[1])["points"][-1]["monthly_usd"]
    assert memdash("run", *set_up, "--max-cost", usd + 0.001)[0] == 0
    code, out, err = memdash("run", *set_up, "--max-cost", usd - 0.001, "--json")
    assert code == 1 and f"Failed: clearing costs ${usd:,.2f} for 700" in err and json.loads(out)


def test_a_result_worse_than_a_saved_runs_fails(memdash, log):
    def gated(budget, memory="window", *more):
        return memdash("run", log, "--memory", memory, "--budget", budget, *more)

    gated(900, "window", "--save")
    gate = ("--fail-worse-than", 1)
    assert gated(900, "window", *gate)[0] == gated(9000, "working-set", *gate)[0] == 0
    code, _, err = gated(100, "window", *gate)
    assert code == 1 and "where the saved run has" in err
    code, _, err = gated(900, "window,bm25", *gate)
    assert code == 2 and "no score for bm25" in err


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--fail-worse-than 7", "7"),
        ("--max-cost nan", "0 or more"),
        ("--volume 5", "--max-cost"),
        ("--agent-steps 5", "--llm agent"),
    ],
)
def test_a_gate_that_cannot_work_is_refused_before_the_run(memdash, log, flags, problem):
    code, out, err = memdash("run", log, *flags.split())
    assert (code, out) == (2, "") and problem in err


@pytest.mark.parametrize("memory", ["clearing", "working-set", "compaction"])
def test_a_trimmed_log_says_so_and_gets_no_score(memdash, log, memory):
    whole = scripted_log()
    log.write_text(json.dumps([*AgentMemory(memory, budget=600).messages(whole[:-3]), *whole[-3:]]))
    _, out, err = memdash("run", log, "--memory", "history")
    assert "cannot show what it lost" in err and "100%" not in out
    decision = json.loads(memdash("decide", log, "--memory", "clearing", "--json")[1])
    assert decision["verdict"] == "not_enough_tests" and "trimmed" in str(decision["caveats"])
    code, _, err = memdash("run", log, "--memory", "history", "--fail-under", 90)
    assert code == 2 and "already trimmed" in err
    assert memdash("run", log, "--memory", "history", "--max-cost", 1e6)[0] == 0
