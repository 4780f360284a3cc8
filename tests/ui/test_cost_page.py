import json
from pathlib import Path

import pandas as pd
import pytest

from memdash import Pricing, compare
from memdash.report.cost.text import dollars
from memdash.sweep.trial import Pass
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
    monkeypatch.delattr(Pass, "run")
    cost_page.text_input(key="input_price").set_value("6")
    cost_page.text_input(key="output_price").set_value("$30.00")
    cost_page.number_input(key="ttl").set_value(300).run()
    assert monthly(cost_page) == pytest.approx([2 * usd for usd in before], rel=0.01)


def test_choosing_agents_replays_the_conversation(cost_page):
    before = monthly(cost_page)
    cost_page.multiselect(key="agents").set_value(["Niamhe", "Juno"]).run()
    assert monthly(cost_page)[0] > before[0]


def test_a_bad_setting_leaves_the_controls(cost_page):
    cost_page.text_input(key="tier_input_price").set_value("4").run()
    assert "length at which it starts" in cost_page.error[0].value
    cost_page.number_input(key="tier_above").set_value(1000).run()
    assert not cost_page.error


def test_a_slip_gets_one_message_and_no_bill(cost_page):
    cost_page.text_input(key="input_price").set_value("2,5").run()
    (error,) = cost_page.error
    assert "no commas" in error.value
    assert not cost_page.dataframe


def test_the_page_the_memo_the_library_and_the_command_agree_on_an_upload(page, memdash, tmp_path):
    chat = Path(__file__).parents[1] / "cost" / "logs" / "plainchat.json"
    visit(page, "/scenarios?conversations=data_pipeline")
    page.locator("input[type=file]").first.set_input_files(chat)
    page.locator(".md-finding", has_text="1 conversation:").wait_for()
    settle(page)
    navigate(page, "Cost")
    # The click itself commits this field, and the file must still have the new volume.
    page.get_by_label("Sessions a month").last.fill("20000")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    sheet = pd.read_csv(download.value.path()).set_index("memory")

    history = sheet.loc["history"]
    assert (history["requests"], history["volume"]) == (10, 20_000)
    assert history["uncached_usd"] == pytest.approx(0.0776, abs=0.0001)
    prices = {"plain": "input", "read": "read", "written": "write", "output": "output"}
    by_hand = sum(
        history[f"tokens_by_kind.{kind}"] * history[f"usd_per_million.{price}"] / 1e6
        for kind, price in prices.items()
    )
    assert history["monthly_usd"] == pytest.approx(by_hand * 20_000)

    monthly = pytest.approx(sheet["monthly_usd"].tolist())
    budget = int(history["budget"])  # the dashboard chooses one that suits an upload
    flags = (chat, "--memory", ",".join(sheet.index), "--budget", budget, "--volume", 20_000)
    rows = json.loads(memdash("cost", *flags, "--json")[1])["rows"]
    assert [row["monthly_usd"] for row in rows] == monthly
    library = compare(chat, budget=budget).cost(Pricing(volume=20_000))
    assert library["monthly_usd"].tolist() == monthly
    memo = tmp_path / "memo.html"
    assert memdash("report", *flags, "--output", memo)[0] == 0
    assert all(dollars(usd) in memo.read_text() for usd in sheet["monthly_usd"])
