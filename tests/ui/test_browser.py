"""The whole dashboard in Chromium. The `page` fixture fails any test that meets an exception,
a dialog or a request to another host."""

import csv
import io
from urllib.parse import parse_qs, urlsplit

import pytest

from app import NAVIGATION
from memdash.paths import app_folder
from tests.browser import (
    HOSTILE,
    HOSTILE_TALK,
    Visitor,
    finding,
    navigate,
    serve,
    settle,
    upload,
    visit,
)

PAGES = {name: title for group in NAVIGATION.values() for name, title in group.items()}
FEW = "conversations=data_pipeline"  # so that little is replayed


def test_the_tests_own_guard_sees_a_request_to_another_host(browser, server):
    visitor = Visitor(browser, server.url)
    visitor.page.goto("/_stcore/health")
    elsewhere = server.url.replace("127.0.0.1", "localhost")  # the same server, by another name
    visitor.page.evaluate("url => fetch(url).catch(() => null)", elsewhere)
    assert visitor.leave() == [f"A request to another host: {elsewhere}/"]


def test_the_main_pages_are_one_click_away_beside_the_sidebar(page):
    visit(page, f"/position?{FEW}")
    links = page.get_by_test_id("stTopNavLink").filter(visible=True)
    assert links.all_inner_texts() == list(NAVIGATION[""].values())


def test_the_menu_lists_every_page():
    assert set(PAGES) == {file.stem for file in (app_folder() / "pages").glob("*.py")}


@pytest.mark.parametrize("name", PAGES)
def test_a_deep_link_opens_its_page_with_a_finding_and_the_sidebar(page, name):
    visit(page, "/" if name == "overview" else f"/{name}?{FEW}")
    assert page.locator(".md-page").text_content() == PAGES[name]
    assert finding(page)
    assert not page.get_by_test_id("stAlertContentError").count()
    last_control = page.get_by_test_id("stSidebar").get_by_text("Your workspace").bounding_box()
    assert last_control["y"] + last_control["height"] < 720


def test_several_visitors_can_be_the_first_on_a_cold_server(new_page, tmp_path):
    with serve(tmp_path) as cold:
        names = ("queries", "graph", "cost")
        pages = {name: new_page(cold.url) for name in names}
        for name, page in pages.items():
            page.goto(f"/{name}?{FEW}", wait_until="commit")
        for name, page in pages.items():
            settle(page)
            assert page.locator(".md-page").text_content() == PAGES[name]
            assert finding(page)


def test_hostile_text_stays_text_on_every_page_and_stays_private(page, new_page):
    planted = []
    page.on(
        "request",
        lambda request: urlsplit(request.url).path == "/planted" and planted.append(request.url),
    )
    upload(page, HOSTILE_TALK)
    for title in sorted(PAGES.values(), key="Queries".__eq__):
        navigate(page, title)
        assert not page.get_by_test_id("stAlertContentError").count(), title
        assert not page.locator('[src="/planted"], [href="/planted"]').count(), title
    assert HOSTILE in page.locator(".md-evidence").first.inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert {row["Question"] for row in rows} == {f"'=What does Billing use? {HOSTILE}"}
    assert not planted

    stranger = new_page()
    visit(stranger, page.url)
    assert "Evil" not in stranger.locator("body").inner_text()


def test_a_conversation_without_labels_still_gets_tokens_and_latency(page):
    upload(page, [{"speaker": "Ann", "text": f"Shelf {n} holds part {n * 7}."} for n in range(60)])
    for title in ("Overview", "Queries"):
        navigate(page, title)
        assert "tokens a question" in finding(page)
        page.locator("th", has_text="Recall, median").wait_for(state="attached")
        assert page.get_by_test_id("stPlotlyChart").count() == 2


def test_a_bar_of_misses_leads_to_its_questions(page):
    visit(page, f"/queries?{FEW}&budget=16&type=join&search=the")  # filters that must not return
    navigate(page, "Overview")
    bar = page.locator(".st-key-causes .trace.bars").first.locator(".point").nth(1)
    bar.scroll_into_view_if_needed()
    count = bar.text_content()
    bar.click(force=True)
    page.locator(".md-page", has_text="Queries").wait_for()
    settle(page)
    filters = parse_qs(urlsplit(page.url).query)
    assert (filters["memory"], filters["budget"]) == (["Vector RAG"], ["16"])
    assert page.get_by_text("rows. Click one").inner_text().startswith(f"{count} of ")
    assert filters["result"][0] in page.locator(".md-card:has(.md-tag)").nth(1).inner_text()


def test_a_row_of_the_table_shows_its_contexts(page):
    visit(page, f"/queries?{FEW}")
    contexts = page.locator(".md-cards").first
    before = contexts.inner_text()
    page.get_by_test_id("stDataFrame").first.click(position={"x": 100, "y": 160})
    settle(page)
    assert contexts.inner_text() != before
    assert contexts.locator(".md-evidence").first.is_visible()


def test_the_scaling_slider_stays_in_its_place(page):
    visit(page, "/scaling")
    assert finding(page).startswith("After 800 turns")
    slider = page.get_by_test_id("stSlider")
    top = slider.bounding_box()["y"]
    page.get_by_role("slider").press("Home")
    page.locator(".md-finding", has_text="After 10 turns").wait_for()
    assert slider.bounding_box()["y"] == top  # though the headline is shorter


def test_the_articles_protocol_shows_the_published_table(page):
    visit(page, "/?protocol=article&conversations=All+article-style")
    page.locator("td", has_text="490.9").wait_for(state="attached")  # a grid fills in late
    assert page.get_by_text("Why the two protocols differ").count() == 1


def test_a_link_may_name_memories_as_the_command_line_does(page):
    visit(page, f"/queries?{FEW}&memories=graph,window+bm25&memories=Vector+RAG&memories=nonesuch")
    assert parse_qs(urlsplit(page.url).query)["memories"] == ["graph", "window+bm25", "rag"]
    assert page.get_by_text("nonesuch").is_visible()


def test_a_memory_that_needs_embeddings_waits_and_the_rest_are_shown(page):
    visit(page, f"/?{FEW}&memories=Vector+RAG&memories=Hybrid+search")
    assert page.get_by_text("Left out until Embeddings is on").is_visible()
    assert finding(page).startswith("Vector RAG finds")
