import json
from pathlib import Path

import networkx as nx
import pytest

from memdash.conversation.parse import parse_scenario
from memdash.replay.spec import Spec
from memdash.report.graph.html import graph_html
from memdash.studies.graph_history import graph_history
from tests.browser import PATIENCE_SECONDS, navigate, settle, slow_connection, visit

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect
expect.set_options(timeout=PATIENCE_SECONDS * 1000)

# What vis itself holds, with each entity's place on the screen.
DRAWN = """({graphView: view}) => {
  const shown = (items) => items.get({filter: (item) => !item.hidden});
  const place = (id) => view.network.canvasToDOM(view.network.getPosition(id));
  const name = (id) => view.drawing.nodes[id].name;
  return {
    nodes: Object.fromEntries(shown(view.nodes).map(({id}) => [name(id), place(id)])),
    edges: Object.fromEntries(shown(view.edges).map((edge) => [name(edge.to), edge])),
  };
}"""
RECORD_TURNS = """(sheet) => {
  window.turnsDrawn = [];
  const record = () => turnsDrawn.push(Number(sheet.ariaLabel.match(/[0-9]+/)[0]));
  new MutationObserver(record).observe(sheet, {attributeFilter: ["aria-label"]});
}"""


def drawn(page):
    return page.locator(".graph").evaluate(DRAWN)


def click(page, name):
    page.locator(".graph canvas").click(position=drawn(page)["nodes"][name])
    return page.locator(".graph-card")


def open_graph(page, document):
    visit(page, "/scenarios")
    upload = {
        "name": "chat.json",
        "mimeType": "text/plain",
        "buffer": json.dumps(document).encode(),
    }
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_text("Your conversations").wait_for()
    settle(page)
    navigate(page, "Graph")
    page.locator(".graph canvas").wait_for()


def choose(page, box, option):
    page.get_by_role("combobox", name=box).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def step_back(page, to):
    for turn in range(int(page.get_by_role("slider").input_value()) - 1, to - 1, -1):
        page.get_by_role("slider").press("ArrowLeft")
        page.get_by_role("img", name=f"Graph at turn {turn}:").wait_for()


def test_a_cold_link_draws_a_graph(page):
    visit(page, "/graph")
    page.locator(".graph canvas").wait_for()
    assert len(drawn(page)["edges"]) > 3


def test_replaying_clicking_and_asking(page, document):
    open_graph(page, document)
    page.get_by_role("button", name="Zoom out").click()
    whole = drawn(page)
    assert whole["edges"]["MySQL"]["dashes"] and not whole["edges"]["Postgres"]["dashes"]
    assert len({whole["edges"][end]["color"]["color"] for end in ("MySQL", "IPv6", "Redis")}) == 3

    card = click(page, "Quillfish")
    for text in ("was MySQL (turn 1)", "Quillfish now uses Postgres.", "Turn 4 · Reviewer"):
        expect(card).to_contain_text(text)

    page.get_by_text("Hide superseded").click()
    settle(page)
    assert set(whole["nodes"]) - set(drawn(page)["nodes"]) == {"MySQL"}

    step_back(page, to=3)
    early = drawn(page)
    kept = {name: whole["nodes"][name] for name in ("Quillfish", "MySQL", "Team Sedge")}
    assert early["nodes"] == kept
    assert not early["edges"]["MySQL"]["dashes"]
    expect(card).not_to_contain_text("Postgres")
    expect(page.locator(".md-finding")).to_contain_text("By turn 3, the graph holds 2 facts")

    choose(page, "Light up a question's path", "Who owns")
    page.get_by_role("img", name="Graph at turn 5:").wait_for()
    assert drawn(page)["edges"]["Team Sedge"]["width"] > early["edges"]["Team Sedge"]["width"]

    page.get_by_role("tab", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="GraphML").click()
    assert nx.read_graphml(download.value.path()).number_of_edges() == len(whole["edges"])


def test_a_late_reply_takes_back_no_step_of_the_slider(page):
    visit(page, "/graph")
    page.locator(".graph canvas").wait_for()
    slider = page.get_by_role("slider")
    last = int(slider.input_value())
    page.locator(".graph-sheet").evaluate(RECORD_TURNS)
    slow_connection(page, 600)
    for _ in range(8):
        slider.press("ArrowLeft", delay=150)
    expect(page.locator(".md-finding")).to_contain_text(f"By turn {last - 8},")
    settle(page)
    assert int(slider.input_value()) == last - 8
    turns = page.evaluate("window.turnsDrawn")
    assert turns == sorted(turns, reverse=True) and turns[-1] == last - 8


@pytest.mark.parametrize("box", ["Light up a question's path", "Find an entity"])
def test_a_late_reply_takes_back_no_choice(page, box):
    visit(page, "/graph")
    slow_connection(page, 2000)
    page.get_by_role("spinbutton", name="Budget").fill("300")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name=box).click()
    option = page.get_by_role("option").first
    chosen = option.inner_text()
    option.click()
    page.wait_for_timeout(2000)  # until both have left
    settle(page)
    assert page.get_by_role("combobox", name=box).input_value() == chosen


def test_dragging_striking_and_downloading_the_view(page, document):
    open_graph(page, document)
    expect(click(page, "MySQL")).to_contain_text("replaced by Postgres (turn 4)")
    click(page, "IPv6").get_by_role("button", name="Strike out").click()
    expect(page.locator(".md-finding")).to_contain_text("5 facts")
    settle(page)
    assert "IPv6" not in drawn(page)["nodes"]
    page.reload()
    settle(page)
    assert "5 facts" in page.locator(".md-finding").inner_text()

    choose(page, "Light up a question's path", "Who owns")
    thumb = page.get_by_role("slider").bounding_box()
    page.mouse.move(thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2)
    page.mouse.down()
    page.mouse.move(thumb["x"] - 215, thumb["y"], steps=4)
    page.get_by_role("img", name="Graph at turn 3:").wait_for()  # with the button still down
    page.mouse.up()
    expect(page.locator(".md-finding")).to_contain_text("By turn 3")
    on_screen = drawn(page)["edges"]

    page.get_by_role("tab", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Interactive HTML").click()
    page.set_content(Path(download.value.path()).read_text("utf-8"))
    page.get_by_role("img", name="Graph at turn 3:").wait_for()
    assert drawn(page)["edges"]["Team Sedge"]["width"] == on_screen["Team Sedge"]["width"] == 3


def test_searching_and_walking_a_large_graph(page):
    texts = (f"Service{number} depends on Service{number + 1}." for number in range(100, 250))
    open_graph(page, {"turns": [{"speaker": "Planner", "text": text} for text in texts]})
    assert "Service200" not in drawn(page)["nodes"]
    choose(page, "Find an entity", "Service200")
    expect(page.locator(".graph-card")).to_contain_text("Service199 depends on Service200.")
    assert "Service225" not in drawn(page)["nodes"]
    page.get_by_role("button", name="Close the history").click()
    click(page, "Service215").get_by_role("button", name="Show its neighbourhood").click()
    expect(page.get_by_role("combobox", name="Find an entity")).to_have_value("Service215")
    settle(page)
    assert "Service225" in drawn(page)["nodes"]


def test_hostile_text_stays_text(page, hostile_document):
    texts = [turn["object"] for turn in hostile_document["turns"][:-1]]
    open_graph(page, hostile_document)
    page.get_by_role("button", name="View").click()
    page.get_by_text("Build from the labelled facts").click()
    page.keyboard.press("Escape")
    choose(page, "Light up a question's path", "What does")
    card = click(page, "Quillfish")
    for text in texts:
        expect(card.locator("b", has_text=text)).to_be_visible()
    choose(page, "Find an entity", "![picture]")
    for tab in page.get_by_role("tab").all():
        tab.click()
    main = page.get_by_test_id("stMain")
    assert main.locator("img, script:not(.md-page + script), a[href*='/link']").count() == 0

    with page.expect_download() as download:
        page.get_by_role("button", name="Interactive HTML").click()
    page.set_content(Path(download.value.path()).read_text("utf-8"))
    expect(page.get_by_role("heading")).to_have_text(hostile_document["name"])
    assert set(texts) < set(drawn(page)["nodes"])


@pytest.mark.parametrize("title", [None, "A whole page"])
def test_stand_alone_html_works_offline(new_page, hostile_document, tmp_path, title):
    history = graph_history(parse_scenario(hostile_document), Spec(), labelled=True)
    file = tmp_path / "graph.html"
    file.write_text(graph_html(history, title=title), "utf-8")
    page = new_page(offline=True, color_scheme="dark")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator(".graph")).to_have_class("graph dark" if title else "graph")
    card = click(page, "Quillfish")
    for turn in history.scenario.turns:
        expect(card).to_contain_text(turn.text)
    step_back(page, to=1)
    assert set(drawn(page)["nodes"]) == {"Quillfish", "<script>alert(1)</script>"}
    assert requests == [file.as_uri()]
    assert card.locator("img, a, script").count() == 0
