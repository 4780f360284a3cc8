"""A coding agent's own settings, on invented logs whose sizes are known."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from memdash.conversation.model import Scenario
from memdash.conversation.write import to_json
from memdash.core import Call, Compaction, Turn, Usage
from memdash.cost.pricing import Pricing
from memdash.decision.plan import plan_for
from memdash.decision.rule import Constraints
from memdash.decision.search import search
from memdash.memories.setting import Summary
from memdash.replay.spec import SetUp, Spec
from memdash.sweep.results import LOGGED
from memdash.sweep.settings import usual_summary

PREFIX, RESULT = 20_000, 5_000


def coding_log(steps=30, reach=2, agent="claude-code", compact_at=None, pause=1, name="log"):
    """Each call names a file from the middle of the result that came `reach` steps before it."""
    turns, last, prompt = [Turn(1, "user", "Mend the build.", role="user")], 0, PREFIX
    model = "claude-sonnet-4-6" if agent == "claude-code" else "gpt-5"
    for step in range(steps):
        compaction = Compaction(summary_tokens=2_000) if step == compact_at else None
        if compaction:
            last, prompt = PREFIX, PREFIX + 8_000
        read = last if pause <= 5 else 0
        call = Call("Bash", json.dumps({"command": f"cat src/part_{step - reach}x.py"}), f"c{step}")
        at = datetime(2026, 7, 1) + timedelta(minutes=step * pause)
        usage = Usage(read=read, written=prompt - read, output=20)
        reply = Turn(len(turns) + 1, "agent", "", at, role="assistant", calls=(call,), model=model)
        filler = "." * (2 * RESULT - 50)
        text = f"{filler} src/part_{step}x.py {filler}"
        turns += [
            replace(reply, usage=usage, compaction=compaction),
            Turn(len(turns) + 2, "Bash", text, at, role="tool", call_id=call.id),
        ]
        last, prompt = prompt, prompt + RESULT
    return Scenario(name, tuple(turns), written_by=agent)


def swept(*logs):
    return search(logs, plan_for(logs, Spec(), Pricing()), Pricing(), Constraints())


def test_only_the_agents_own_settings_are_tried_and_only_those_that_change_a_log():
    tried = {each.memory for each in swept(coding_log(agent="codex")).trials}
    assert tried == {"history", "clearing", "working-set", "codex-compact", "codex-output-cap"}
    windows = [each.budget for each in swept(coding_log(17)).trials if "compact" in each.memory]
    assert windows == [100_000, 125_000]


def test_a_smaller_window_compacts_below_it_and_pays_for_each_summary():
    sweep = swept(coding_log(reach=1))
    (trial,) = sweep.trials[SetUp("claude-compact", 100_000)]
    sent = trial.log.requests
    summaries = (sent.output > 2_000).sum()
    assert 62_000 < sent.prompt.max() <= 67_000
    assert len(sent) == 30 + summaries == 34
    assert not trial.faults


def test_what_a_summary_would_drop_is_lost_and_fetched_again():
    sweep = swept(coding_log(reach=5))
    (trial,) = sweep.trials[SetUp("claude-compact", 100_000)]
    lost = sum(not each.evidence_found for each in trial.outcomes)
    assert 0 < lost == trial.log.fetches < len(trial.outcomes)


def test_a_setting_is_not_blamed_for_the_logs_own_compaction():
    log = coding_log(compact_at=15, reach=4)
    short = [replace(t, text=t.text * 2) if t.number == 61 else t for t in log.turns]
    cap = SetUp("claude-bash-cap", 15_000)
    trimmed = [
        replace(t, text=t.text[9_000:]) if t.role == "tool" and t.number < 59 else t for t in short
    ]
    sweep = swept(replace(log, entries=tuple(trimmed)))
    assert sweep.marks(cap, "evidence").all()
    usd = [sweep.bill(each, Pricing()).usd for each in (cap, LOGGED)]
    assert usd[0] == pytest.approx(usd[1], rel=0.03)


def test_a_cap_pays_for_what_it_hides_from_the_very_next_reply():
    (trial,) = swept(coding_log(10, reach=1)).trials[SetUp("claude-bash-cap", 4_000)]
    assert trial.log.fetches == 9


@pytest.mark.parametrize(("pause", "pays"), [(1, False), (20, True)])
def test_the_one_hour_cache_pays_only_where_the_pauses_are_long(pause, pays):
    sweep = swept(coding_log(pause=pause))
    hour, logged = (sweep.bill(s, Pricing()).usd for s in (SetUp("claude-cache-1h", None), LOGGED))
    assert (hour < logged) == pays


def test_a_summary_has_the_size_of_the_logs_own():
    assert usual_summary([coding_log(compact_at=15)]) == Summary(2_000, 8_000, 1, 1)
    assert usual_summary([coding_log()]).compactions == 0


def test_the_advice_is_a_line_of_configuration_with_its_saving(memdash, tmp_path):
    file = tmp_path / "logs.json"
    file.write_text(to_json([coding_log(12, pause=20, name=str(n)) for n in range(8)]))
    found = json.loads(memdash("decide", file, "--json")[1])
    line = '"ENABLE_PROMPT_CACHING_1H": "1"'
    assert found["headline"].startswith("Set ENABLE_PROMPT_CACHING_1H=1: it saves")
    assert found["choice"]["setting"] == found["adoption"][0]["code"] == line
    assert any("summary cannot be scored" in note for note in found["caveats"])
    assert memdash("report", file, "-o", tmp_path / "memo.html")[0] == 0
    assert "ENABLE_PROMPT_CACHING_1H" in (tmp_path / "memo.html").read_text("utf-8")
