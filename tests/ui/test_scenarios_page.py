"""The Scenarios and Ask pages. The `page` fixture fails a test on any request to another host,
dialog or exception."""

import json
from pathlib import Path

from memdash.scenario.load import load_path
from tests.browser import settle, visit

EXPORT = Path(__file__).parents[1] / "scenario" / "exports" / "chatgpt_export_split.zip"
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
    press(page, "See the comparison", "Overview")
    page.locator(".md-card").first.wait_for()
    assert "100%" in page.locator(".md-card").first.inner_text()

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


def test_a_large_export_waits_to_be_joined_and_can_be_removed(app):
    log = "\n".join(
        json.dumps({"messages": [{"role": "user", "content": "Hi."}]}) for _ in range(30)
    )
    app.switch_page("pages/scenarios.py").run()
    app.text_area[0].set_value(log)
    next(button for button in app.button if button.label == "Add").click().run()
    assert app.session_state["visitor"].own == {}
    app.button(key="join-export").click().run()
    (whole,) = app.session_state["visitor"].own.values()
    assert len(whole.turns) == 30
    app.button(key="remove-own").click().run()
    assert (app.session_state["visitor"].own, list(app.exception)) == ({}, [])
