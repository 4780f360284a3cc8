"""What a page's URL says of the conversations, and what it brings back."""

from urllib.parse import parse_qs, urlsplit

from tests.browser import finding, navigate, settle, upload, visit
from tests.ui.visitor import widget


def talk(name, turns):
    said = [{"speaker": "Ann", "text": f"Crate {n} is in bay {n + 3}."} for n in range(turns)]
    return {"name": name, "turns": said}


def pick(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def test_a_link_hides_own_names_and_still_restores_its_tab(page):
    upload(page, talk("Quince merger", 3))
    first = page.url
    upload(page, talk("Quince layoffs", 5))
    visit(page, first)
    assert "3 turns" in finding(page)

    pick(page, "Conversations", "Quince layoffs")
    navigate(page, "ask")
    pick(page, "Conversation", "Quince layoffs")
    assert "Quince" not in first + page.url
    page.reload()
    settle(page)
    assert "5 turns" in finding(page)

    navigate(page, "scenarios")
    page.get_by_test_id("stMultiSelect").first.get_by_role("button", name="Clear").click()
    settle(page)
    pick(page, "Conversations", "db_outage")
    assert parse_qs(urlsplit(page.url).query) == {
        "conversations": ["db_outage"],
        "rest": ["default"],
    }

    visit(page, "/scenarios?conversations=Quince+merger")  # as older links had it
    assert "3 turns" in finding(page)
    assert "Quince" not in page.url


def test_a_newcomer_reaches_the_sample_agent_logs_in_one_click(app):
    app.switch_page("pages/scenarios.py").run()
    next(each for each in app.button if "sample agent logs" in each.label).click().run()
    assert widget(app, "conversations").value == ["All agent logs"]
    assert any("of hindsight tests" in each.proto.body for each in app.get("html"))
