import json
import re
from pathlib import Path

import networkx as nx
import pytest

from memdash.conversation.parse import parse_scenario
from memdash.replay.spec import Spec
from memdash.report.graph.drawing import picture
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


def test_a_cold_link_opens_on_a_chain_that_stands_out_beside_what_changed(page):
    visit(page, "/graph")
    page.locator(".graph canvas").wait_for()
    edges = page.locator(".graph").evaluate("({graphView}) => graphView.edges.get()")
    chain, rest = ([e for e in edges if (e["width"] > 4) is bold] for bold in (True, False))
    assert len(chain) == 4 and all(e["width"] < 2 and e["color"]["opacity"] < 1 for e in rest)
    assert page.locator(".graph").evaluate("({graphView}) => graphView.network.getScale()") > 0.8
    assert page.locator(".graph").bounding_box()["y"] + 460 < 720

    change = page.get_by_role("button", name="Nordlinie → Kestrel Cargo")
    change.click()
    expect(page.get_by_role("slider", name="Turn")).to_have_value("65")
    expect(change).to_have_attribute("aria-current", "true")
    assert "Dana Okoro" not in drawn(page)["nodes"]
    step_back(page, to=64)
    expect(change).to_have_class("graph-change future")
    assert not drawn(page)["edges"]["Nordlinie"]["dashes"]

    card = click(page, "Saltwater")
    canvas = page.locator(".graph canvas").bounding_box()
    assert card.bounding_box()["x"] >= canvas["x"] + canvas["width"]
    page.wait_for_url(re.compile("card="))
    page.reload()
    page.get_by_role("img", name="Graph at turn 64:").wait_for()
    expect(card).to_contain_text("Harlow Press → Brandt Druck (turn 33)")


def test_replaying_clicking_and_asking(page, document):
    open_graph(page, document)
    page.get_by_role("button", name="Zoom out").click()
    whole = drawn(page)
    assert whole["edges"]["MySQL"]["dashes"] and not whole["edges"]["Postgres"]["dashes"]
    assert len({whole["edges"][end]["color"]["color"] for end in ("MySQL", "IPv6", "Redis")}) == 3

    card = click(page, "Quillfish")
    for text in ("MySQL → Postgres (turn 4)", "Quillfish now uses Postgres.", "Turn 4 · Reviewer"):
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

    choose(page, "Question", "Who owns")
    page.get_by_role("img", name="Graph at turn 5:").wait_for()
    assert drawn(page)["edges"]["Team Sedge"]["width"] > early["edges"]["Team Sedge"]["width"]

    page.get_by_role("tab", name="Facts").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").filter(visible=True).click()
    assert '"MySQL",4,' in Path(download.value.path()).read_text("utf-8-sig")  # and not 4.0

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
    page.wait_for_url(re.compile(f"turn={last - 8}"))
    settle(page)
    assert int(slider.input_value()) == last - 8
    turns = page.evaluate("window.turnsDrawn")
    assert turns == sorted(turns, reverse=True) and turns[-1] == last - 8


@pytest.mark.parametrize("box", ["Question", "Find an entity"])
def test_a_late_reply_takes_back_no_choice(page, box):
    visit(page, "/graph")
    slow_connection(page, 2000)
    page.get_by_role("spinbutton", name="Budget").fill("300")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name=box).click()
    option = page.get_by_role("option").nth(1)
    chosen = option.inner_text()
    option.click()
    page.wait_for_timeout(2000)  # until both have left
    settle(page)
    assert page.get_by_role("combobox", name=box).input_value() == chosen


def test_dragging_striking_and_downloading_the_view(page, document):
    open_graph(page, document)
    expect(click(page, "MySQL")).to_contain_text("MySQL → Postgres (turn 4)")
    click(page, "IPv6").get_by_role("button", name="Strike out").click()
    expect(page.locator(".md-finding")).to_contain_text("5 facts")
    settle(page)
    assert "IPv6" not in drawn(page)["nodes"]
    page.reload()
    settle(page)
    assert "5 facts" in page.locator(".md-finding").inner_text()

    choose(page, "Question", "Who owns")
    page.reload()
    expect(page.locator(".md-finding")).to_contain_text("The answer, Team Sedge,")
    settle(page)
    track = page.get_by_role("slider").bounding_box()
    page.mouse.move(track["x"] + track["width"] * 4 / 7, track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * 2 / 7, track["y"], steps=4)
    page.get_by_role("img", name="Graph at turn 3:").wait_for()  # with the button still down
    page.mouse.up()
    page.wait_for_url(re.compile("turn=3"))
    on_screen = drawn(page)["edges"]

    page.get_by_role("tab", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Interactive HTML").click()
    page.set_content(Path(download.value.path()).read_text("utf-8"))
    page.get_by_role("img", name="Graph at turn 3:").wait_for()
    assert drawn(page)["edges"]["Team Sedge"]["width"] == on_screen["Team Sedge"]["width"] > 4
    expect(page.get_by_text("Asked at turn 5: Who owns Quillfish?")).to_be_visible()


def test_searching_and_walking_a_large_graph(page):
    texts = (f"Service{number} depends on Service{number + 1}." for number in range(100, 250))
    open_graph(page, {"turns": [{"speaker": "Planner", "text": text} for text in texts]})
    assert "Service200" not in drawn(page)["nodes"]
    choose(page, "Find an entity", "Service200")
    expect(page.locator(".graph-card")).to_contain_text("Service199 depends on Service200.")
    assert "Service215" not in drawn(page)["nodes"]
    page.get_by_role("button", name="Close the history").click()
    click(page, "Service208").get_by_role("button", name="Show its neighbourhood").click()
    expect(page.get_by_role("combobox", name="Find an entity")).to_have_value("Service208")
    settle(page)
    assert "Service215" in drawn(page)["nodes"]


def test_hostile_text_stays_text(page, hostile_document):
    texts = [turn["object"] for turn in hostile_document["turns"][:-1]]
    open_graph(page, hostile_document)
    page.get_by_role("button", name="View").click()
    page.get_by_text("Build from the labelled facts").click()
    page.keyboard.press("Escape")
    choose(page, "Question", "What does")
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


def test_stand_alone_html_works_offline(new_page, hostile_document, tmp_path):
    history = graph_history(parse_scenario(hostile_document), Spec(), labelled=True)
    file = tmp_path / "graph.html"
    file.write_text(graph_html(picture(history), "A page"), "utf-8")
    page = new_page(offline=True, color_scheme="dark")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator(".graph")).to_have_class("graph dark")
    card = click(page, "Quillfish")
    for turn in history.scenario.turns:
        expect(card).to_contain_text(turn.speaker)  # which is also its relation and its value
    step_back(page, to=1)
    assert set(drawn(page)["nodes"]) == {"Quillfish", "<script>alert(1)</script>"}
    assert requests == [file.as_uri()]
    assert card.locator("img, a, script").count() == 0
