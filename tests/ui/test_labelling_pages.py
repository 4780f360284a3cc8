import csv
import io
from urllib.parse import parse_qs, urlsplit

from memdash.conversation.parse import parse_scenario
from memdash.conversation.write import to_document
from memdash.questions.hindsight import with_hindsight
from tests.browser import finding, navigate, settle, upload, visit
from tests.logs import order_desk
from tests.ui.visitor import bring, own


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settle(page)


def test_a_link_to_queries_holds_the_search_and_the_question(page):
    visit(page, "/queries?conversations=db_outage&budget=32")
    table = page.get_by_test_id("stDataFrame").first
    table.click(position={"x": 100, "y": 160}, delay=80)
    page.wait_for_url(lambda url: "asked=" in url)
    settle(page)
    page.get_by_placeholder("Search").fill("wh")
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "search=wh" in url)
    settle(page)
    for y in (15, 160):  # the heading of the questions, and a row
        table.click(position={"x": 100, "y": y}, delay=80)
        settle(page)
    link = parse_qs(urlsplit(page.url).query)
    assert link["search"] == ["wh"]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    rows.sort(key=lambda row: row["Question"].lower())  # as the click on the heading did
    assert link["asked"] == [f"{rows[3]['Turn']}-db_outage"]
    contexts = page.locator(".md-cards").first
    shown = contexts.inner_text()
    assert contexts.bounding_box()["y"] < 600
    visit(page, page.url)
    assert contexts.inner_text() == shown


def test_a_hindsight_test_is_marked_dropped_and_restored(page):
    upload(page, to_document(order_desk(2)))
    navigate(page, "Queries")
    assert page.locator(".md-evidence mark").first.inner_text() == "ORD-7000"
    navigate(page, "ask")
    page.locator("td", has_text="ORD-7000").first.wait_for(state="attached")  # a grid fills in late
    page.locator(".dvn-scroller").click(position={"x": 36, "y": 52}, delay=100)  # "Keep"
    page.locator("button:enabled", has_text="Save changes").wait_for()
    click(page, "Ask", "tab")
    click(page, "Hindsight tests", "tab")
    click(page, "Save changes")
    page.locator(".md-finding", has_text="3 hindsight tests").wait_for()  # after a second rerun
    click(page, "Undo")
    page.locator(".md-finding", has_text="4 hindsight tests").wait_for()


def test_a_double_click_on_accept_adds_the_questions_once(page):
    said = ("The launch is on 12 March.", "Priya owns the Falcon service.", "Rent is 900 euros.")
    upload(page, {"name": "notes", "turns": [{"speaker": "Ann", "text": each} for each in said]})
    navigate(page, "ask")
    click(page, "Suggested questions", "tab")
    accept = page.get_by_role("button", name="Accept")
    offered = accept.inner_text().removeprefix("Accept ")
    accept.dblclick(delay=60)
    page.get_by_role("button", name="Undo", exact=True).wait_for()
    settle(page)
    visit(page, "/scenarios")
    assert f"and {offered}" in finding(page)


def test_rewording_keeps_the_labels_and_saving_keeps_the_hindsight_tests(app):
    bring(app, order_desk(1))
    app.session_state["ask-tab"] = "Ask"
    app.switch_page("pages/ask.py").run()

    def box(label):
        return next(each for each in app.text_input if each.label == label)

    def step(change):
        change()
        app.session_state["ask-tab"] = "Ask"
        app.run()
        assert not app.exception

    step(lambda: box("Question").set_value("Which order was packed?"))
    step(lambda: box("Right answer").set_value("ORD-7000"))
    step(next(box for box in app.checkbox if box.label.startswith("**3**")).check)
    step(lambda: box("Question").set_value("What was the number?"))
    step(next(button for button in app.button if button.label == "Save as a test").click)
    desk = own(app)["desk"]
    (query,) = desk.queries
    assert (query.text, query.ground_truth) == ("What was the number?", "ORD-7000")
    assert [label.turn for label in desk.labels] == [3]
    app.switch_page("pages/queries.py").run()
    assert set(app.dataframe[0].value["Type"]) == {"tool-argument", "reply-value", "direct"}


def test_a_draft_outlasts_a_reload_in_its_own_tab_until_it_is_discarded(page):
    said = ("The launch is on 12 March.", "Priya owns the Falcon service.", "Rent is 900 euros.")
    upload(page, {"name": "notes", "turns": [{"speaker": "Ann", "text": each} for each in said]})
    navigate(page, "ask")
    offered = page.get_by_role("button", name="Accept").inner_text()
    page.locator("td", has_text="?").first.wait_for(state="attached")
    page.locator(".dvn-scroller").click(position={"x": 45, "y": 50}, delay=100)  # "Accept"
    page.get_by_role("button", name="Tick all", exact=True).wait_for()
    click(page, "Ask", "tab")
    page.get_by_role("spinbutton", name="Ask after turn").fill("2")
    page.get_by_role("textbox", name="Right answer").fill("12 March")
    settle(page)
    page.locator("[data-testid=stCheckbox]", has_text="launch").click()
    page.locator("button:enabled", has_text="Save as a test").wait_for()

    def draft(tab):
        settle(tab)
        turn = tab.get_by_role("spinbutton", name="Ask after turn").input_value()
        return turn, tab.get_by_role("button", name="Save as a test").is_enabled()

    page.reload()
    assert draft(page) == ("2", True)
    visit(other := page.context.new_page(), page.url)
    click(other, "Ask", "tab")
    assert draft(other) == ("3", False)
    other.close()
    click(page, "Discard")
    assert draft(page) == ("3", False)
    click(page, "Suggested questions", "tab")
    assert page.get_by_role("button", name="Accept").inner_text() != offered


def test_scoring_one_chats_hindsight_tests_changes_no_other(app):
    said = [("user", "My order is ORD-7000."), ("assistant", "Noted."), ("user", "Which was it?")]
    said.append(("assistant", "It was ORD-7000."))
    turns = [{"speaker": role, "role": role, "text": text} for role, text in said]
    bring(app, parse_scenario({"name": "chat", "turns": turns}))
    app.switch_page("pages/ask.py").run()
    next(button for button in app.button if button.label == "Score these tests too").click().run()
    downloaded = parse_scenario(to_document(own(app)["chat"]))
    assert [len(each.hindsight) for each in with_hindsight([downloaded])] == [1]
    assert app.session_state["memdash-tab"].settings.hindsight is None
