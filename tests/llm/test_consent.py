"""Nothing is sent before the user agrees, on the command line, on a page or in a script."""

import json
import os
import pty
import subprocess
import sys

import pytest

import memdash
from memdash.paths import app_folder
from tests.llm.fake import KEY


def run(file, *flags, stdin=subprocess.DEVNULL):
    command = [sys.executable, "-m", "memdash", "run", file, "--memory", "history", *flags]
    return subprocess.run(command, stdin=stdin, capture_output=True, text=True)


def test_a_script_needs_yes_and_then_a_rerun_does_not(fake, file):
    flags = ["--llm", "reader", "--llm-url", fake.url, "--llm-model", "tiny", "--llm-key", KEY]
    refused = run(file, *flags)
    assert refused.returncode == 2 and "3 calls" in refused.stderr and "--yes" in refused.stderr
    assert not fake.bodies

    paid = run(file, *flags, "--yes", "--json")
    document = json.loads(paid.stdout)
    assert document["spec"]["model"] == "tiny" and document["summary"][0]["f1"] == 1
    assert KEY not in paid.stdout + paid.stderr and fake.url not in paid.stdout

    assert "Tokens used by tiny" in run(file, *flags).stdout
    assert fake.keys == [KEY] * 3


@pytest.mark.parametrize(("typed", "calls"), [(b"n\n", 0), (b"y\n", 3)])
def test_a_terminal_asks(configured, file, typed, calls):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    done = run(file, "--llm", "reader", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "Go ahead?" in done.stderr and len(configured.bodies) == calls


def test_a_file_cannot_name_an_endpoint(fake, document):
    document |= {"url": fake.url, "llm_url": fake.url, "model": "tiny", "model_roles": ["reader"]}
    with (
        pytest.warns(UserWarning, match="ignored"),
        pytest.raises(memdash.MemdashError, match="No model is set up"),
    ):
        memdash.compare(document, llm="reader", yes=True)
    assert not fake.bodies


def test_the_library_needs_yes(fake, document):
    settings = {"memories": "history", "llm": "reader", "endpoint": fake.endpoint()}
    with pytest.raises(memdash.MemdashError, match="3 calls"):
        memdash.compare(document, **settings)
    assert not fake.bodies
    assert memdash.compare(document, yes=True, **settings).summary.read_tokens["history"] == 321


def test_a_saved_run_shows_its_model_and_no_page_calls_it(configured, file, app):
    assert run(file, "--llm", "reader", "--yes", "--save").returncode == 0
    sent = len(configured.bodies)
    app.switch_page("pages/runs.py").run().button(key="reopen_1").click().run()
    assert any("Tokens used by tiny" in each.value for each in app.subheader)
    for page in sorted((app_folder() / "pages").glob("*.py")):
        assert not app.switch_page(f"pages/{page.name}").run().exception, page.name
    assert len(configured.bodies) == sent > 0
