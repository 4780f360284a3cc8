"""Nothing is sent before the user agrees, on the command line, on a page or in a script."""

import json
import os
import pty
import subprocess
import sys

import pytest

import memdash
from memdash.paths import app_folder
from memdash.replay.spec import MODEL_ROLES
from tests.browser import serve, settle, visit
from tests.llm.fake import KEY, completion, failure, role_of, sensible

GO = "Make these calls"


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


def button(app, text):
    return next((each for each in app.button if each.label == text), None)


@pytest.fixture
def offered(configured, app):
    """The dashboard with a small conversation and every role on, showing its estimate."""
    app.multiselect(key="conversations").set_value(["data_pipeline"])
    for role in MODEL_ROLES:
        app.toggle(key=f"model_{role}").set_value(True)
    assert button(app.run().switch_page("pages/overview.py").run(), GO)
    return app


def test_no_page_sends_anything_without_the_click(configured, offered):
    for page in sorted((app_folder() / "pages").glob("*.py")):
        assert not offered.switch_page(f"pages/{page.name}").run().exception, page.name
    assert not configured.bodies


def test_a_click_pays_for_that_run_alone(configured, offered):
    button(offered, GO).click().run()
    assert any("Tokens used by tiny" in each.value for each in offered.subheader)
    sent = len(configured.bodies)
    assert sent > 40

    assert not button(offered.run(), GO)
    assert button(offered.number_input(key="budget").set_value(40).run(), GO)
    assert not button(button(offered, "Use the rules instead").click().run(), GO)
    assert len(configured.bodies) == sent


def test_a_click_does_not_carry_over_to_changed_settings(configured, offered):
    button(offered, GO).click()
    assert button(offered.number_input(key="budget").set_value(40).run(), GO)
    assert not configured.bodies


def test_failed_calls_can_be_tried_again_after_another_click(configured, offered):
    configured.script(failure(400))
    button(offered, GO).click().run()
    configured.respond, sent = sensible, len(configured.bodies)
    button(offered, "Try the failed calls again").click().run()
    assert len(configured.bodies) == sent
    assert not button(button(offered, GO).click().run(), "Try the failed calls again")


def test_a_link_cannot_switch_the_model_on_but_a_visitor_can(fake, new_page, tmp_path):
    with serve(tmp_path, **fake.environment()) as server:
        page = new_page(server.url)
        visit(page, "/?conversations=data_pipeline&model_reader=true&model_roles=reader&yes=true")
        assert not page.get_by_role("button", name=GO).count()
        page.get_by_text("Language model", exact=True).click()
        page.get_by_text("Reader", exact=True).click()
        page.get_by_role("button", name=GO).wait_for()
        settle(page)
        assert not fake.bodies
        page.get_by_role("button", name=GO).click()
        page.get_by_text("Tokens used by tiny").wait_for()
        assert fake.bodies and KEY not in page.content() + page.url
        page.close()
    assert KEY not in (tmp_path / "server.log").read_text()


def test_the_graph_page_replays_the_models_facts_for_free(configured, offered):
    def one_fact(body):
        fact = {"subject": "Quill", "predicate": "DREAMS_OF", "object": "Fern", "negated": False}
        return completion({"facts": [fact]}) if role_of(body) == "extractor" else sensible(body)

    configured.respond = one_fact
    button(offered, GO).click().run()
    sent = len(configured.bodies)
    offered.switch_page("pages/graph.py").run()
    assert offered.selectbox(key="graph_relation").value == "DREAMS_OF"
    assert len(configured.bodies) == sent
