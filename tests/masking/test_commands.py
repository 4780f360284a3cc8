"""No command shows or exports a log's secrets, and what is scored or converted keeps them."""

import json
from pathlib import Path

import pytest

LOGS = Path(__file__).parent / "logs"
RECORD, ENV = LOGS / "secret_in_record.jsonl", LOGS / "secret_in_env.jsonl"
PASSWORD = "ZQhunter2pass99"


def leaks(text):
    return [part for part in ("zqhunt", "r2pass99", "zqfake", "sk_live_") if part in text.lower()]


@pytest.mark.parametrize(
    "command",
    [
        ["decide", ENV, "--memory", "window"],
        ["decide", ENV, "--memory", "window", "--json"],
        ["graph", RECORD],
        ["graph", RECORD, "--json"],
        ["export", RECORD, "--to", "cypher"],
        ["export", RECORD, "--to", "graphml"],
    ],
)
def test_a_command_masks_and_counts(memdash, command):
    code, out, error = memdash(*command)
    assert (code, leaks(out + error), "Masked 2 secrets" in error) == (0, [], True)
    assert "[secret " in out or command[0] == "decide"


def test_the_memo_masks_and_counts(memdash, tmp_path):
    memo = tmp_path / "memo.html"
    _, out, error = memdash("report", LOGS, "--memory", "window,graph", "-o", memo)
    html = memo.read_text()
    assert (leaks(html + out + error), "Masked 3 secrets" in html) == ([], True)


@pytest.mark.parametrize("command", [["convert"], ["run", "--memory", "history"]])
def test_data_for_programs_stays_whole_and_says_so(memdash, command):
    _, out, error = memdash(*command, ENV, "--json")
    assert PASSWORD in out and "keeps 2 secrets" in error and not leaks(error)


def test_a_terminal_gets_no_secret_even_as_json(memdash, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert not leaks(memdash("convert", ENV, "--json")[1])


def test_an_error_that_quotes_the_file_is_masked(memdash, tmp_path):
    turn = {"speaker": "Ann", "text": "Hi", "fact_id": "f", "quote": f"password={PASSWORD}"}
    (file := tmp_path / "talk.json").write_text(json.dumps([turn]))
    code, _, error = memdash("run", file)
    assert (code, leaks(error), "password=[secret 1]" in error) == (2, [], True)


def test_masking_can_be_switched_off(memdash, monkeypatch):
    monkeypatch.setenv("MEMDASH_SHOW_SECRETS", "1")
    _, out, error = memdash("graph", RECORD)
    assert PASSWORD in out and "Masked" not in error
