"""A folder of logs: each session is read once, and only those asked for."""

import json
import shutil
from datetime import date

import pytest

from memdash import compare
from memdash.conversation.join import joined
from memdash.conversation.receipt import Notes
from memdash.conversation.selection import Selection, by_session, selection_of
from memdash.conversation.write import to_json
from memdash.core import MemdashError
from memdash.importers import load, related
from memdash.importers.load import load_path
from memdash.importers.syntax.folder import members_at
from tests.importers.test_agent_formats import AGENTS


def log(session, day, *replies, **more):
    """Claude Code's lines for a session, with a question before each reply."""
    lines = []
    for reply in replies:
        about = {"sessionId": session, "timestamp": f"2026-05-{day:02}T23:00:0{reply}Z", **more}
        said = {"id": f"msg_{day}{reply}", "content": f"Day {day}", "usage": {"input_tokens": 9}}
        lines.append(about | {"type": "user", "uuid": f"u{reply}", "message": {"content": "Go"}})
        lines.append(about | {"type": "assistant", "uuid": f"a{reply}", "message": said})
    return "".join(f"{json.dumps(line)}\n" for line in lines)


@pytest.fixture(params=["small", "large"])
def logs(request, tmp_path, monkeypatch):
    """Three sessions. The first was resumed under another id, and then had a sub-agent."""
    if request.param == "large":
        monkeypatch.setattr(related, "READ_AT_ONCE", 500)
        monkeypatch.setattr(load, "READ_AT_ONCE", 500)
    files = {
        "a": log("first", 1, 1),
        "b": log("second", 2, 1, 2),
        "c": log("resumed", 1, 1, 2),
        "d": log("third", 3, 1),
        "e": log("resumed", 4, 1, agentId="helper"),
    }
    for name, text in files.items():
        (tmp_path / f"{name}.jsonl").write_text(text)
    return tmp_path


def sizes(found):
    return sorted([len(each.turns) for each in session] for session in by_session(found.scenarios))


def test_a_session_comes_with_its_sub_agents(logs):
    assert sizes(load_path(logs)) == [[2], [4], [4, 2]]
    assert sizes(load_path(*sorted(logs.iterdir()))) == [[2], [4], [4, 2]]


def test_only_related_files_of_a_large_folder_are_read_together(logs):
    groups = related.related_groups(members_at([logs], Notes()))
    stems = ["".join(member.path.stem for member in group) for group in groups]
    assert stems == (["ace", "b", "d"] if related.READ_AT_ONCE == 500 else ["abcde"])


@pytest.mark.parametrize(
    ("since", "until", "kept"),
    [("2026-05-02", None, [[2], [4]]), (None, date(2026, 5, 2), [[4], [4, 2]])],
)
def test_sessions_are_chosen_whole_by_the_day_they_began(logs, since, until, kept):
    assert sizes(load_path(logs, selection=selection_of(since, until))) == kept


def test_a_choice_that_leaves_nothing_says_why(logs):
    with pytest.raises(MemdashError, match="only conversations outside the chosen days"):
        load_path(logs, selection=selection_of("2026-06-01"))
    with pytest.raises(MemdashError, match="only runs with no recorded outcome"):
        load_path(logs, selection=Selection(successful_only=True))


@pytest.mark.parametrize("convert", [lambda s: s, lambda s: [joined(s, "all")]])
def test_a_converted_copy_counts_once_even_after_the_log_has_grown(logs, convert):
    (logs / "all.json").write_text(to_json(convert(load_path(logs).scenarios)))
    (logs / "d.jsonl").write_text(log("third", 3, 1, 2))
    found = load_path(logs)
    assert sizes(found) == [[4], [4], [4, 2]]
    assert found.receipt.warnings[0].startswith('"all.json": Its copies')


def test_a_log_without_its_first_bytes_keeps_its_good_lines(logs):
    (logs / "b.jsonl").write_text(log("second", 2, 1, 2)[40:])
    found = load_path(logs)
    assert sizes(found) == [[2], [3], [4, 2]]
    assert '"b.jsonl", line 1' in found.receipt.warnings[0]


def test_a_stray_table_is_left_out_unless_it_is_named(logs):
    (logs / "a.csv").write_text("name,message\nAna,Lunch?\nBo,Yes\nAna,Good\n")
    found = load_path(logs)
    assert sizes(found) == [[2], [4], [4, 2]]
    assert any(each.startswith('"a.csv": It is no agent') for each in found.receipt.warnings)
    assert [3] in sizes(load_path(logs / "a.csv", logs / "b.jsonl"))


def test_a_log_that_cannot_be_read_is_named_and_the_rest_go_on(logs):
    shutil.copy(AGENTS / "inspect_log.eval", logs)
    (logs / "odd.jsonl").write_text('{"event": 1}\n{"event": 2}\n')
    (logs / "d.jsonl").write_text(log("third", 3, 1).replace('"Day 3"', '[{"type": "run_tool"}]'))
    found = load_path(logs)
    assert sizes(found) == [[4], [4, 2]]
    for name in ('"inspect_log.eval"', '"odd.jsonl"', '"d.jsonl"'):
        assert any(name in warning for warning in found.receipt.warnings)


def test_outcomes_come_from_a_log_or_from_its_graders_files(tmp_path):
    files = {
        "one/trajs/seeds-41.traj.json": (AGENTS / "mini_swe_agent.traj.json").read_text(),
        "one/logs/seeds-41/report.json": '{"seeds-41": {"resolved": true}}',
        "two/logs/seeds-41/report.json": '{"resolved": false}',
        "trial/agent/trajectory.json": (AGENTS / "atif_trajectory.json").read_text(),
        "trial/result.json": '{"verifier_result": {"rewards": {"reward": 0.5}}}',
        "u.json": (AGENTS / "tau2_results.json").read_text(),
        "v.json": (AGENTS / "opencode_export.json").read_text(),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [each.succeeded for each in load_path(tmp_path).scenarios] == [True, False, True, None]
    imported = load_path(tmp_path, selection=Selection(successful_only=True))
    assert len(imported.scenarios) == 2
    assert dict(imported.receipt.left_out)["runs that failed"] == 1


def test_a_broken_file_that_was_named_stops_the_import(logs):
    (logs / "bad.json").write_text('{"turns": [{"speaker": "Ana"}]}')
    with pytest.raises(MemdashError, match=r'bad.json: turn 1: the field "text" is missing'):
        load_path(logs / "a.jsonl", logs / "bad.json")


def test_the_library_scores_successful_runs_only():
    files = (AGENTS / "tau2_results.json", AGENTS / "opencode_export.json")
    with pytest.warns(UserWarning, match="no recorded outcome: 1"):
        comparison = compare(*files, memories=["history"], successful_only=True)
    assert set(comparison.outcomes["scenario"]) == {"task 0 trial 0"}
