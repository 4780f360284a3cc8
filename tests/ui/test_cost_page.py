import pytest

from memdash.cost import requests
from tests.browser import navigate, settle, visit

LINK = "/cost?conversations=data_pipeline&memories=Full+history&memories=Sliding+window"


@pytest.fixture
def cost_page(app):
    app.multiselect(key="conversations").set_value(["freelancer_assistant"]).run()
    return app.switch_page("pages/cost.py").run()


def monthly(page):
    assert not page.exception
    table = page.dataframe[0].value
    return [float(text.strip("$").replace(",", "")) for text in table["A month"]]


def test_a_new_price_reruns_no_memory(cost_page, monkeypatch):
    before = monthly(cost_page)
    monkeypatch.delattr(requests, "_Replay")
    cost_page.number_input(key="input_price").set_value(6.0)
    cost_page.number_input(key="output_price").set_value(30.0)
    cost_page.number_input(key="ttl").set_value(299).run()
    assert monthly(cost_page) == pytest.approx([2 * usd for usd in before], rel=0.01)


def test_choosing_agents_and_a_longer_conversation_replays_it(cost_page):
    before = monthly(cost_page)
    cost_page.multiselect(key="agents").set_value(["Niamhe", "Juno"])
    cost_page.button_group(key="repeat").set_value(3).run()
    assert monthly(cost_page)[0] > before[0]
    assert '"408"' in cost_page.get("plotly_chart")[2].proto.spec


def test_a_bad_setting_leaves_the_controls_and_the_calculator(cost_page):
    cost_page.number_input(key="tier_input_price").set_value(4.0).run()
    assert "length at which it starts" in cost_page.error[0].value
    assert cost_page.number_input(key="chat_turns").value == 20
    cost_page.number_input(key="tier_above").set_value(1000).run()
    assert not cost_page.error


def test_the_calculator_from_a_deep_link(page):
    visit(page, f"{LINK}&view=Calculator")
    finding = page.locator(".md-finding").locator("visible=true")
    assert "79,000" in finding.inner_text()
    assert "14,627.5" in finding.inner_text()
    page.get_by_label("System tokens").fill("0")
    page.keyboard.press("Enter")
    finding.filter(has_text="39,000").wait_for()


def test_settings_last_across_pages_and_stay_with_their_visitor(page, new_page):
    visit(page, LINK)
    usual = page.locator(".md-finding").first.inner_text()
    page.get_by_label("Conversations a month").fill("20")
    page.keyboard.press("Enter")
    page.locator(".md-finding", has_text=usual).wait_for(state="detached")
    settle(page)
    changed = page.locator(".md-finding").first.inner_text()
    navigate(page, "Scenarios")
    navigate(page, "Cost")
    assert page.locator(".md-finding").first.inner_text() == changed != usual
    other = new_page()
    visit(other, LINK)
    assert other.locator(".md-finding").first.inner_text() == usual
