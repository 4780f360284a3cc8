import json
import subprocess
import sys
from pathlib import Path

EXPORT = Path(__file__).parents[1] / "importers" / "exports" / "chatgpt_export_split.zip"


def memdash(*arguments):
    command = [sys.executable, "-m", "memdash", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_holds_the_scenarios_and_the_receipt():
    document = json.loads(memdash("convert", EXPORT, "--pick", "1", "--json").stdout)
    (scenario,) = document["scenarios"]
    assert [turn["text"] for turn in scenario["turns"] if turn["role"] == "tool"] == ["12"]
    assert (document["receipt"]["conversations"], document["receipt"]["turns"]) == (2, 6)


def test_from_a_raw_export_to_a_scored_comparison(tmp_path):
    mine = tmp_path / "mine.json"
    converted = memdash("convert", EXPORT, "--join", "--suggest", 5, "--output", mine)
    assert "ChatGPT export: 2 conversations" in converted.stdout
    outcomes = json.loads(memdash("run", mine, "--memory", "history", "--json").stdout)["outcomes"]
    assert [(each["answer"], each["correct"], each["suggested"]) for each in outcomes] == [
        ("NATS", True, True),
        ("Team Sedge", True, True),
    ]


def test_the_source_is_never_overwritten(tmp_path):
    source = tmp_path / "chat.txt"
    source.write_text("Ana: Hi.")
    result = memdash("convert", source, "--output", source)
    assert (result.returncode, source.read_text()) == (2, "Ana: Hi.")
    assert "Choose another --output" in result.stderr
