"""An output file is written whole or not at all."""

import json
import os
import resource
import subprocess
import sys

from memdash.cli.output import write_file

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
