import json
import socket
import subprocess
import sys

import pytest

from memdash.core import MemdashError

TALK = [
    {"speaker": "Planner", "text": "Billing is with Team Sedge.", "fact_id": "f1"},
    {"speaker": "Reviewer", "text": "Noted. Lunch?"},
    {"speaker": "Planner", "text": "It ships on Friday.", "fact_id": "f2"},
    {
        "speaker": "Reviewer",
        "text": "Who has billing?",
        "required_fact_ids": ["f1"],
        "ground_truth": "Team Sedge",
    },
    {
        "speaker": "Reviewer",
        "text": "Launch date?",
        "required_fact_ids": ["f2"],
        "ground_truth": "Friday",
    },
]


@pytest.fixture
def talk(tmp_path):
    path = tmp_path / "talk.json"
    path.write_text(json.dumps(TALK))
    return path


def test_run_prints_one_json_document_with_the_agreed_fields(memdash, talk):
    code, out, err = memdash("run", talk, "--memory", "history,rag", "--json")
    document = json.loads(out)
    assert code == 0
    assert "3 turns" in err
    assert [each["evidence_found"]["hits"] for each in document["summary"]] == [2, 1]
    assert [each["turn"] for each in document["outcomes"]] == [4, 5, 4, 5]
    agreed = {
        "scenario": "talk",
        "memory": "rag",
        "question": "Who has billing?",
        "context": ["Planner: Billing is with Team Sedge."],
        "tokens": 18,
        "evidence_found": True,
        "answer": "Team Sedge",
        "correct": True,
        "cause": None,
    }
    assert {name: document["outcomes"][2][name] for name in agreed} == agreed
    assert {"query_type", "latency_ms"} <= set(document["outcomes"][2])


def test_every_flag_reaches_the_spec(memdash, talk):
    flags = "--memory graph --memory bm25 --budget 99 --context-limit 500 --no-hindsight"
    relations = ("--many-valued", "uses", "--one-valued", "OWNS")
    _, out, _ = memdash(
        "run", talk, *flags.split(), *relations, "--alias", "it = Billing", "--json"
    )
    wanted = {
        "memories": ["graph", "bm25"],
        "budget": 99,
        "context_limit": 500,
        "hindsight": False,
        "aliases": [["it", "Billing"]],
        "many_valued": [["USES", True], ["OWNS", False]],
    }
    assert {name: json.loads(out)["spec"][name] for name in wanted} == wanted


def test_run_prints_tables_and_the_turn_that_overflows(memdash, talk):
    code, out, err = memdash("run", talk, "--context-limit", 18)
    assert code == 0
    assert "Why it missed" in out
    assert "Full history failed on 2 questions. The first: talk, turn 4: prompt too long" in err


def test_the_articles_protocol_prints_the_published_table(memdash):
    code, out, _ = memdash("run", "--protocol", "article", "--memory", "history")
    assert code == 0
    assert "490.9" in out


def test_files_with_the_same_name_stay_apart(memdash, talk):
    _, out, _ = memdash("run", talk, talk, "--memory", "rag", "--json")
    assert {each["scenario"] for each in json.loads(out)["outcomes"]} == {"talk", "talk (2)"}


def test_a_conversation_without_questions_gets_tokens_and_no_score(memdash, talk):
    talk.write_text(json.dumps(TALK[:3]))
    outcomes = json.loads(memdash("run", talk, "--json")[1])["outcomes"]
    assert {(each["tokens"] > 0, each["evidence_found"]) for each in outcomes} == {(True, None)}
    code, _, err = memdash("run", talk, "--fail-under", 50)
    assert code == 2
    assert "Label some questions" in err


@pytest.mark.parametrize(
    ("gate", "code"),
    [("50", 0), ("50.1", 1), ("0.5", 0), ("0.9", 1), ("0.9%", 0), ("answered=51", 1)],
)
def test_fail_under_gates_on_a_figure_and_still_prints_the_run(memdash, talk, gate, code):
    result, out, err = memdash(
        "run", talk, "--memory", "history,rag", "--fail-under", gate, "--json"
    )
    assert (result, "Failed: rag" in err) == (code, bool(code))
    assert json.loads(out)["outcomes"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("run missing.json", "missing.json"),
        ("run --memory grph", "Choose from: history"),
        ("run --memory ,", "Name at least one"),
        ("run --budget 0", "Use 1 or more"),
        ("run --protocol kind", "Use fair or article"),
        ("run --alias billing", "Write it as"),
        ("run --many-valued uses --one-valued USES", "Keep one"),
        ("run --fail-under speed=9", "Write it as 90"),
        ("run --fail-under nan", "Write it as 90"),
        ("scale --turns 10,many", "whole numbers"),
        ("scale --turns=-5", "Use 0 to 200,000"),
    ],
)
def test_bad_input_exits_2_with_the_fix(memdash, arguments, advice):
    code, out, err = memdash(*arguments.split(), "--json")
    assert (code, out) == (2, "")
    assert advice in err


def test_users_text_cannot_drive_the_terminal(memdash, talk):
    talk.write_text(json.dumps([*TALK[:3], TALK[3] | {"query_type": "[red]\x1b[2j[/x]"}]))
    _, out, _ = memdash("run", talk)
    assert "\x1b" not in out
    assert "[red]\ufffd[2j[/x]" in out


def test_scale_gives_a_row_for_each_memory_and_size(memdash):
    rows = json.loads(memdash("scale", "--turns", "10,50", "--json")[1])["rows"]
    tokens = {(row["memory"], row["filler_turns"]): row["tokens"] for row in rows}
    assert list(tokens) == [(m, size) for m in ("history", "rag", "graph") for size in (10, 50)]
    assert f"{tokens['history', 50]:,}" in memdash("scale", "--turns", "10,50")[1]


def test_a_port_in_use_is_a_message(memdash):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = memdash("--port", taken.getsockname()[1], "--no-browser")
    assert code == 2
    assert "Choose another --port" in err


def test_the_command_starts_without_its_heavy_libraries():
    code = "import sys, memdash.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"streamlit", "sklearn", "pandas", "plotly", "scipy"} & set(loaded)


def test_a_reader_that_stops_early_causes_no_traceback():
    command = [sys.executable, "-m", "memdash", "run", "--memory", "history", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_run_that_cannot_be_saved_is_still_printed(memdash, talk, monkeypatch):
    def full(*_):
        raise MemdashError("The disk is full.")

    monkeypatch.setattr("memdash.store.runs.save_run", full)
    code, out, err = memdash("run", talk, "--memory", "bm25", "--save", "--json")
    assert (code, "The disk is full." in err) == (2, True)
    assert json.loads(out)["outcomes"]
