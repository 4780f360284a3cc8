"""A click sends what every widget showed at that moment, which may be out of date on arrival."""

from contextlib import contextmanager

from tests.browser import add_file, finding, settle, upload, visit

MINUTES = {
    "name": "Quince minutes",
    "turns": [{"speaker": "Ann", "text": f"Item {at} was read. " * 150} for at in range(8)],
}
HOLD_NEXT_MESSAGE = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    const copy = message.slice();
    WebSocket.prototype.send = send;
    window.release = () => send.call(this, copy);
  };
}"""


@contextmanager
def a_click_on_its_way(page):
    """The click is made before the block, and reaches the server after it."""
    page.evaluate(HOLD_NEXT_MESSAGE)
    page.get_by_role("radio", name="article").click()
    page.wait_for_function("window.release !== undefined")
    page.get_by_role("radio", name="fair").click()
    settle(page)
    yield
    page.evaluate("window.release()")
    settle(page)


def budget(page):
    return page.get_by_role("spinbutton", name="Budget").input_value()


def test_a_late_click_keeps_an_upload_selected_with_the_budget_that_suits_it(page):
    visit(page, "/scenarios")
    usual = budget(page)
    with a_click_on_its_way(page):
        add_file(page, MINUTES)
        suited = budget(page)
    assert finding(page).startswith("Comparing on 1 conversation")
    assert budget(page) == suited != usual


def test_the_visitor_can_go_straight_back_to_the_selection_from_before(page):
    upload(page, MINUTES)
    page.get_by_test_id("stMultiSelect").first.get_by_role("button", name="Clear").click()
    settle(page)
    assert finding(page).startswith("Comparing on 13 conversations")
