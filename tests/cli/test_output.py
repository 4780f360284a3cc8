"""An output file is written whole or not at all."""

import json
import os
import resource
import subprocess
import sys

import pytest

from memdash.cli.destination import write_file

GENERATE = [sys.executable, "-m", "memdash", "generate", "--seed", "1", "--turns", "100"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "talk.json").write_text("precious")
    done = subprocess.run(
        [*GENERATE, "--output", path],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, "Cannot write" in done.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


def test_stdout_can_be_named_also_when_it_is_appended_to_a_file(tmp_path):
    (log := tmp_path / "log").write_text("Before\n")
    with log.open("a") as stdout:
        subprocess.run([*GENERATE, "--output", "/dev/stdout"], stdout=stdout, check=True)
    assert json.loads(log.read_text().removeprefix("Before\n"))["turns"]


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, "Hello")
        assert (reader.read(), pipe.is_fifo()) == (b"Hello", True)


def test_a_link_and_the_permissions_are_kept(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_file(link, "Hello")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "Hello",
        0o600,
    )


@pytest.fixture
def logs(tmp_path):
    (folder := tmp_path / "logs" / "deep").mkdir(parents=True)
    (folder / "a.jsonl").write_text('{"speaker": "Ann", "text": "Billing is owned by Sedge."}\n')
    return folder.parent


@pytest.mark.parametrize("command", [["report"], ["convert"], ["export", "--to", "cypher"]])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_no_output_replaces_a_log_in_a_folder(memdash, logs, command, link):
    path = log = logs / "deep" / "a.jsonl"
    before = log.read_text()
    if link:
        link(log, path := logs.parent / "out.json")
    code, _, error = memdash(*command, logs, "--output", path)
    assert (code, "would overwrite an input" in error, log.read_text()) == (2, True, before)


def test_an_earlier_output_beside_the_logs_can_be_replaced(memdash, logs):
    for _ in range(2):
        assert memdash("export", logs, "--to", "graphml", "--output", logs / "a.graphml")[0] == 0


def test_the_receipt_stays_out_of_a_file_that_goes_to_stdout(logs, tmp_path):
    with (file := tmp_path / "out.json").open("w") as stdout:
        convert = [*GENERATE[:3], "convert", logs, "--output", "/dev/stdout"]
        done = subprocess.run(convert, stdout=stdout, stderr=subprocess.PIPE, check=True)
    assert json.loads(file.read_text())["turns"] and b"1 conversation" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs files that have no name")
def test_a_killed_write_leaves_no_draft(tmp_path):
    script = (
        "import os, pathlib, sys; from memdash.cli.destination import write_file;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_file(pathlib.Path(sys.argv[1]), 'x')"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "memo.html"], check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (-9, [])


def test_no_mark_that_reorders_a_line_reaches_the_terminal(memdash, tmp_path):
    turns = [{"speaker": "Ann", "text": "Hello"}]
    (file := tmp_path / "a.json").write_text(json.dumps({"name": "a\u202eb\u2067", "turns": turns}))
    _, out, error = memdash("convert", file)
    assert "a\ufffdb" in out and not {"\u202e", "\u2067"} & set(out + error)


def test_running_out_of_memory_is_a_message(memdash, logs, monkeypatch):
    monkeypatch.setattr("memdash.importers.load.load_path", lambda *_, **__: bytes(2**62))
    code, _, error = memdash("convert", logs)
    assert (code, error.startswith("Error: The memory ran out")) == (2, True)
