"""The Scenarios and Ask pages. The `page` fixture fails a test on any request to another host,
dialog or exception."""

import json
from pathlib import Path

from memdash.conversation.edit import edited
from memdash.importers.load import load_path
from tests.browser import settle, visit
from tests.logs import order_desk
from tests.ui.visitor import bring, own

EXPORT = Path(__file__).parents[1] / "importers" / "exports" / "chatgpt_export_split.zip"
HOSTILE = (
    '<script>alert(1)</script> <a href="/x">link</a> ![i](/planted.png) <img src=/planted.png>'
)


def upload(page, name, content, then):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text(then).first.wait_for()
    settle(page)


def press(page, name, then):
    page.get_by_role("button", name=name).click()
    page.get_by_text(then).first.wait_for()
    settle(page)


def download(page):
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Scenario file").click()
    (scenario,) = load_path(waiting.value.path()).scenarios
    return scenario


def test_from_an_upload_to_scored_questions_and_a_bad_file_costs_nothing(page, new_page):
    visit(page, "/scenarios")
    upload(page, EXPORT.name, EXPORT.read_bytes(), "Comparing on 2 conversations")
    assert page.get_by_text("messages on edited or regenerated branches: 3").is_visible()
    upload(page, "bad.json", b'[{"speaker": "Ana"}]', 'bad.json: turn 1: the field "text"')
    assert page.get_by_text("Comparing on 2 conversations").is_visible()

    press(page, "Add questions to score it", "Accept 2 questions")
    press(page, "Accept 2 questions", "Added 2 questions")
    (query,) = download(page).queries
    assert (query.ground_truth, query.suggested) == ("NATS", True)
    page.get_by_role("button", name="See the comparison").click()
    page.locator(".md-page", has_text="Overview").wait_for()
    settle(page)
    assert "✓ found" in page.locator(".md-card").first.inner_text()

    stranger = new_page()
    visit(stranger, "/scenarios")
    assert stranger.get_by_text("These are the bundled ones").is_visible()


def test_hostile_text_stays_text_while_a_test_is_made_and_deleted(page):
    turns = [{"speaker": HOSTILE, "text": f"The door code is 4471. {HOSTILE}", HOSTILE: 1}]
    content = json.dumps({"name": HOSTILE, "description": HOSTILE, "turns": turns}).encode()
    planted = page.locator('img[src*="planted"], a[href="/x"]')
    visit(page, "/scenarios")
    upload(page, "![i](planted.png).json", content, "Comparing on 1 conversation")
    assert HOSTILE in page.locator(".md-line").inner_text()
    assert planted.count() == 0

    press(page, "Add questions to score it", "Suggested questions")
    page.get_by_role("tab", name="Ask", exact=True).click()
    page.get_by_text("Make it a test").wait_for()
    for label, text in (("Question", "What is the door code?"), ("Right answer", "4471")):
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")
        settle(page)
    page.get_by_test_id("stCheckbox").filter(has_text="alert(1)").locator("label").click()
    settle(page)
    assert planted.count() == 0
    press(page, "Save as a test", "Saved as a test, at turn 2")
    saved = download(page)
    assert (saved.name, saved.turns[0].speaker) == (HOSTILE, HOSTILE)
    assert (saved.queries[0].text, saved.queries[0].ground_truth) == (
        "What is the door code?",
        "4471",
    )

    page.get_by_role("tab", name="Edit tests").click()
    page.get_by_text("Double-click a cell").wait_for()
    settle(page)
    page.locator(".dvn-scroller").click(position={"x": 40, "y": 52}, delay=100)  # "Delete"
    press(page, "Save changes", "No tests yet")


def test_a_paste_is_shown_and_corrected_before_it_is_added(page):
    visit(page, "/scenarios")
    page.get_by_role("tab", name="Paste").click()
    chat = (
        f"Ines: We met.\nVenue: {HOSTILE}\nKarl: Good.\nOlu - Hi.\nInes R: {'Yes. ' * 1000}The end."
    )
    page.get_by_role("textbox", name="A transcript").fill(chat)
    press(page, "Preview", "Venue (1 turn)")
    assert page.get_by_text("These are the bundled ones").is_visible()
    page.get_by_text("Venue (1 turn)").click()
    settle(page)
    page.get_by_text("You unticked").wait_for()
    settle(page)
    page.get_by_role("textbox", name="A speaker that was missed").fill("Olu")
    press(page, "Preview", "Olu (1 turn)")
    page.reload()
    page.get_by_text("You unticked").wait_for()
    settle(page)
    page.get_by_role("button", name="Add", exact=True).dblclick()
    page.get_by_text("Comparing on 1 conversation: 4 turns").wait_for()
    settle(page)
    first, *_, last = download(page).turns
    assert (first.text, last.speaker) == (f"We met.\nVenue: {HOSTILE}", "Ines R")
    visit(page, "/scenarios")
    assert page.get_by_text("You unticked").is_visible()
    assert "The end." not in page.locator(".md-scroll").inner_text()
    page.get_by_text("Read on").click()
    assert "The end." in page.locator(".md-scroll").inner_text()


def drop(app, *files):
    app.switch_page("pages/scenarios.py").run()
    app.file_uploader[0].set_value([(name, data, "text/plain") for name, data in files]).run()


def click(app, label):
    next(button for button in app.button if button.label.startswith(label)).click().run()
    assert not app.exception


def shown(app):
    return " ".join(element.proto.body for element in app.get("html"))


def chats(count):
    rows = (
        {"title": f"c{n}", "messages": [{"role": "user", "content": "Hi."}]} for n in range(count)
    )
    return "\n".join(map(json.dumps, rows)).encode()


def test_the_rest_of_a_large_export_stays_on_offer(app):
    drop(app, ("log.jsonl", chats(25)))
    app.session_state[app.dataframe[0].key] = {"selection": {"rows": [0, 1]}}
    app.run()
    app.session_state[app.dataframe[0].key] = {"selection": {"rows": [0, 1]}}
    click(app, "Add the 2 ticked")
    assert "Comparing on 2 conversations" in shown(app)
    click(app, "Join all 23 as one")
    assert "Comparing on 1 conversation: 23 turns" in shown(app)
    click(app, "Join all in time order")
    assert "25 conversations" in app.success[0].value
    click(app, "Undo")
    assert list(own(app)) == ["c0", "c1", "log (joined)"]
    click(app, "Remove 3 conversations")
    assert "These are the bundled ones" in shown(app)
    assert not app.success


def test_a_second_upload_says_what_became_of_it(app):
    drop(app, ("a.txt", b"Ana: Hi."))
    drop(app, ("a.txt", b"Ana: Hi."))
    assert "no copy was made" in app.info[0].value
    drop(app, ("a.txt", b"Ana: Hello."))
    assert "already here" in app.info[0].value
    click(app, "Remove 2 conversations")
    assert not app.info


def test_an_upload_brings_back_the_questions_that_were_deleted(app):
    turns = [{"speaker": "Ana", "text": "Hi."}, {"speaker": "Bo", "text": "Who?", "needs": ["Ana"]}]
    file = ("a.json", json.dumps(turns).encode())
    drop(app, file)
    assert "Add questions to score it" not in [button.label for button in app.button]
    whole, workspace = own(app)["a"], app.session_state["memdash-tab"].workspace
    workspace.edit(whole, edited(whole, changed={2: None}), whole)
    drop(app, file)
    assert own(app) == {"a": whole} and "brought back 1 question" in app.info[0].value


def test_many_files_have_one_receipt_that_names_the_bad_one(app):
    drop(app, ("a.txt", b"Ana: Hi."), ("b.txt", b"Bo: Yo."), ("c.pdf", b"%PDF-1.7"))
    (receipt,) = app.success
    assert "2 conversations" in receipt.value
    assert "pdf" in app.warning[0].value


def test_an_upload_is_read_in_the_encoding_that_was_chosen(app):
    app.switch_page("pages/scenarios.py").run()
    app.selectbox("encoding-0").set_value("cp1250").run()
    drop(app, ("a.txt", "Ana: Zażółć gęślą jaźń".encode("cp1250")))
    assert "Zażółć gęślą jaźń" in shown(app)


def test_a_logs_count_of_tests_says_how_many_decide(app):
    bring(app, order_desk(20))
    app.switch_page("pages/scenarios.py").run()
    assert "40 tests made from the log" in shown(app) and "count the 20 tests" in shown(app)
