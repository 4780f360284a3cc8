import gzip
import json
import os
import shutil

import pytest

from memdash.conversation import limits
from memdash.core import MemdashError
from memdash.importers.load import load_files, load_path

CHAT = "Ana: We ship on Friday.\nBo: Fine.\nAna: Good.\n"


def folder(top, files):
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (top / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return top


def names(imported):
    return [scenario.name for scenario in imported.scenarios]


def test_a_folder_is_read_at_any_depth_in_order_with_one_receipt(tmp_path):
    files = {
        "b.txt": CHAT,
        "a/deep/one.txt": CHAT,
        "c.txt.gz": gzip.compress(CHAT.encode()),
        ".git/hidden.txt": CHAT,
        "package.json": {"version": "1"},
        "empty.jsonl": "",
        "photo.png": b"\x89PNG",
        "broken.json": '{"turns": [{"speaker": "A", ',
    }
    shares = []
    imported = load_path(
        folder(tmp_path / "logs", files), progress=lambda done, _: shares.append(done)
    )
    assert names(imported) == ["one", "b", "c"]
    assert (imported.receipt.file, imported.receipt.turns) == ("logs", 9)
    assert dict(imported.receipt.left_out)["files that hold no conversation"] == 3
    assert any("broken.json" in warning for warning in imported.receipt.warnings)
    assert shares == sorted(shares) and len(set(shares)) > 3 and shares[-1] == 1


def test_links_and_pipes_are_not_read(tmp_path):
    top = folder(tmp_path, {"in/a.txt": CHAT, "out/secret.txt": CHAT}) / "in"
    (top / "out.txt").symlink_to(tmp_path / "out/secret.txt")
    (top / "loop").symlink_to(top)
    os.mkfifo(top / "pipe.txt")
    imported = load_path(top)
    assert names(imported) == ["a"]
    assert [w for w in imported.receipt.warnings if "links out" in w] == [
        '"out.txt" links out of the folder. Name it, to read it.'
    ]


def test_a_slack_export_reads_the_same_zipped_or_not(tmp_path):
    def day(ts, text):
        return [{"type": "message", "user": "U1", "ts": ts, "text": text}]

    files = {
        "users.json": [{"id": "U1", "profile": {"real_name": "Ana"}}],
        "general/2026-03-02.json": day("1772445600.1", "One"),
        "general/2026-03-03.json": day("1772532000.1", "Two"),
    }
    top = folder(tmp_path / "slack", files)
    (scenario,) = load_path(top).scenarios
    assert [turn.line for turn in scenario.turns] == ["Ana: One", "Ana: Two"]
    zipped = shutil.make_archive(str(tmp_path / "zips/slack"), "zip", top)
    assert load_path(zipped).scenarios == load_path(tmp_path / "zips").scenarios == (scenario,)


def test_what_lies_beside_a_log_is_no_conversation(tmp_path):
    log = {"role": "user", "content": "Hi"}
    top = folder(tmp_path, {"s.jsonl": log, "s/tool-results/1.txt": CHAT, "chats/a.txt": CHAT})
    assert names(load_path(top)) == ["a", "s"]


def test_one_file_over_a_limit_leaves_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    imported = load_path(folder(tmp_path, {"a.txt": CHAT, "b.txt": CHAT * 9}))
    assert names(imported) == ["a"]
    assert '"b.txt": the file is over the limit' in imported.receipt.warnings[-1]


def test_a_folder_with_no_conversation_is_refused(tmp_path):
    with pytest.raises(MemdashError, match="no conversation was found"):
        load_path(folder(tmp_path, {"a.png": b"1"}))


def test_a_warning_names_its_files_once():
    table = b"author,text\nAna,Hi\n"
    receipt = load_files([("a.csv", table), ("b.csv", table)]).receipt
    assert receipt.warnings == ('"a.csv" and 1 more file: "author" was read as "speaker".',)
