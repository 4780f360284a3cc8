"""A visitor's work through reloads, restarts, lost connections and other tabs, in Chromium."""

import json
import random
import re
import time
from contextlib import ExitStack

from memdash.store.workspace import Workspace
from memdash.ui import cookies
from tests.browser import PATIENCE_SECONDS, finding, navigate, restart, serve, settle, upload, visit

TALK = {
    "name": "Quince depot",
    "turns": [
        {"speaker": "Ann", "text": "The bolts are on shelf 4.", "fact_id": "f1"},
        {"speaker": "Bob", "text": "The ladder is in bay 9."},
        {"speaker": "Ann", "text": "The paint is in locker 2."},
        {"speaker": "Bob", "text": "Where are the bolts?", "required_fact_ids": ["f1"]},
    ],
}
NOTE_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.sockets.push(this); }
};
"""


def secret_of(page):
    return next(c["value"] for c in page.context.cookies() if c["name"] == cookies.WORKSPACE)


def on_disk(page, server):
    return Workspace(server.home / "workspaces.sqlite", secret_of(page))


def questions(page, server):
    return sorted(q.text for q in on_disk(page, server).conversations()[TALK["name"]].queries)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click(page, name):
    button(page, name).click()
    settle(page)


def enter(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")
    settle(page)


def draft_test(page, question, evidence):
    enter(page, "Question", question)
    page.get_by_test_id("stCheckbox").get_by_text(evidence).click()
    settle(page)


def test_work_survives_a_reload_a_lost_connection_and_a_restart(new_page, tmp_path):
    with ExitStack() as running:
        server = running.enter_context(
            serve(tmp_path, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1")
        )
        page = new_page(server.url)
        page.add_init_script(NOTE_SOCKETS)
        upload(page, TALK)
        page.get_by_role("tab", name="Paste").click()
        page.get_by_role("textbox", name="A transcript").fill("Ines: Half a thought")
        page.get_by_text("Untick what is no speaker").wait_for()
        page.reload()
        settle(page)
        assert page.get_by_role("textbox", name="A transcript").input_value().endswith("thought")

        navigate(page, "ask")
        draft_test(page, "Where is the ladder?", "in bay 9")
        page.context.set_offline(True)
        page.evaluate("window.sockets.forEach(socket => socket.close())")
        page.wait_for_timeout(2500)  # by now the server has forgotten the session
        page.context.set_offline(False)
        page.wait_for_function("window.sockets.at(-1).readyState === WebSocket.OPEN")
        settle(page)
        click(page, "Save as a test")
        assert questions(page, server) == ["Where are the bolts?", "Where is the ladder?"]

        navigate(page, "scenarios")
        assert "3 turns and 2 questions" in finding(page)
        restart(running, server, [page])
        click(page, "Add")
        assert list(on_disk(page, server).conversations()) == [TALK["name"], "Pasted conversation"]


def test_two_tabs_keep_each_others_tests_and_a_stranger_sees_none(page, new_page, server):
    upload(page, TALK)
    other = page.context.new_page()
    for tab, question, evidence in ((page, "Ladder?", "in bay 9"), (other, "Paint?", "locker 2")):
        visit(tab, "/ask")
        draft_test(tab, question, evidence)
    click(page, "Save as a test")
    button(other, "Save as a test").dblclick(delay=60)
    button(other, "Undo").wait_for()
    settle(other)
    assert questions(page, server) == ["Ladder?", "Paint?", "Where are the bolts?"]
    click(page, "Undo")
    assert questions(page, server) == ["Paint?", "Where are the bolts?"]

    (cookie,) = (each for each in page.context.cookies() if each["name"] == cookies.WORKSPACE)
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert cookie["value"] not in page.url + page.content()
    stranger = new_page()
    visit(stranger, page.url)
    assert stranger.get_by_text("not in this browser's workspace").is_visible()
    assert not re.search("Quince|locker 2", stranger.locator("body").inner_text())


def test_the_second_click_of_a_double_click_presses_nothing(page):
    upload(page, TALK)
    button(page, "Undo").hover()
    for count, is_kept in ((2, True), (1, False)):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(500)
        settle(page)
        assert finding(page).startswith("Comparing on 1 conversation") == is_kept


def test_deleting_asks_first_and_then_takes_the_work_from_the_file(page, server):
    upload(page, TALK | {"name": "Medlar depot"})
    file = server.home / "workspaces.sqlite"
    page.get_by_role("button", name="Your workspace").click()
    page.get_by_text(str(file)).wait_for()
    assert b"Medlar" in file.read_bytes()
    page.get_by_role("button", name="Delete my workspace for good").dblclick()
    page.get_by_text("Delete your 1 conversation, with all tests").wait_for()
    settle(page)
    assert b"Medlar" in file.read_bytes()
    button(page, "Yes, delete it").click()
    page.get_by_text("Your workspace is deleted.").wait_for()
    settle(page)
    assert "Medlar" not in page.url + page.locator("body").inner_text()
    assert b"Medlar" not in file.read_bytes()


def test_a_server_killed_in_mid_write_keeps_the_earlier_work(new_page, tmp_path):
    noise = random.Random(1)
    large = [{"speaker": "Ann", "text": noise.randbytes(4000).hex()} for _ in range(1000)]
    (file := tmp_path / "large.json").write_text(json.dumps(large))
    journal = tmp_path / "workspaces.sqlite-journal"
    with serve(tmp_path) as server:
        page = new_page(server.url)
        upload(page, TALK)
        page.locator("input[type=file]").first.set_input_files(file)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not journal.exists():
            assert time.monotonic() < deadline
            time.sleep(0.001)
    kept = on_disk(page, server).conversations()
    assert [len(each.turns) for each in kept.values()] in ([3], [3, 1000])


def test_open_selects_a_folder_for_whoever_has_its_link(new_page, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    for name in ("north", "south"):
        turns = [{"speaker": "Ann", "text": f"{name} {n} " + "word " * 300} for n in range(20)]
        (folder / f"{name}.json").write_text(json.dumps(turns))
    with serve(tmp_path, "open", "logs") as server:
        link = re.search(r"memdash is at (\S+)", (tmp_path / "server.log").read_text())[1]
        page, stranger = new_page(server.url), new_page(server.url)
        visit(page, link)
        assert "invitation" not in page.url
        visit(page, "/scenarios")
        assert finding(page).startswith("Comparing on 2 conversations")
        assert page.get_by_role("spinbutton", name="Budget").input_value() == "1024"
        visit(page, "/scenarios?budget=256")
        assert page.get_by_role("spinbutton", name="Budget").input_value() == "256"
        visit(stranger, "/scenarios")
        assert not finding(stranger).startswith("Comparing on 2 conv")
