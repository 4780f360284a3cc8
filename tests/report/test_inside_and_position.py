import json

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.core import Turn
from memdash.memories.inside import DISTILLED, HELD, REVISED
from memdash.replay.spec import Spec
from memdash.report.position import depths as position
from memdash.report.style import label
from memdash.scoring.run import Run
from memdash.studies.inside import look_inside, memory_at
from tests.browser import navigate, settle, visit
from tests.runs import outcome as made

SAID = ["Quillfish uses MySQL.", "Sounds good.", "Quillfish now uses Postgres.", "Thanks a lot."]
SCENARIO = Scenario("s", tuple(Turn(n, "Ann", text) for n, text in enumerate(SAID, 1)))


def inside(name, turn, budget=256):
    memory = memory_at(SCENARIO, name, Spec(budget=budget), turn)
    return look_inside(memory, name, label(name), SCENARIO.turns[:turn])


def headline(app):
    return next(each.proto.body for each in app.get("html") if 'md-finding"' in each.proto.body)


def test_the_window_view_lists_what_fell_out():
    view = inside("window", 4, budget=14)
    assert view.finding == "Sliding window holds the last 2 turns; 2 fell out."
    assert [row["Turn"] for row in view.tables["Fell out"]] == [2, 1]


def test_the_notes_view_knows_nothing_of_later_turns():
    assert inside("notes", 2).fates == {1: HELD}
    assert inside("notes", 3).fates == {1: REVISED, 3: HELD}


def test_any_other_memory_is_shown_through_its_contents():
    assert inside("history", 3).finding == "Full history holds 3 of 3 turns word for word."


def test_depth_is_the_share_of_other_text_that_comes_first():
    context = ("a" * 10, "b" * 20, "c" * 30)
    outcome = made("rag", 4, context=context, tokens=15, evidence_lines=(0, 1, 2))
    placed = position.placements(Run(Spec(("rag", "graph")), (), (outcome,)))
    assert list(placed) == ["rag"]
    assert [each.depth for each in placed["rag"]] == [0, 0.25, 1]
    assert str(position.middle_rate(placed["rag"])) == "33% (1/3)"


def test_the_inside_page_draws_each_memory_at_the_first_and_last_turn(app):
    app.switch_page("pages/inside.py").run()
    for name in ("reflective", "notes", "compaction", "window", "graph"):
        app.selectbox(key="inside").set_value(name)
        shown = set()
        for turn in (1, app.slider[0].max):
            app.slider[0].set_value(turn).run()
            assert not app.exception
            shown.add(headline(app))
        assert len(shown) == 2


def test_the_position_page_dates_the_published_curves(app):
    app.switch_page("pages/position.py").run()
    assert not app.exception
    assert "in the middle of a prompt" in headline(app)
    assert "2023" in app.subheader[1].value


def test_an_upload_stays_text_and_the_slider_keeps_the_open_tab(page):
    hostile = "<img src=x onerror=alert(1)>"
    turns = [{"speaker": "Ann", "text": f"{text} {hostile}"} for text in SAID]
    upload = {
        "name": "t.json",
        "mimeType": "application/json",
        "buffer": json.dumps(turns).encode(),
    }
    visit(page, "/scenarios")
    page.locator("input[type=file]").first.set_input_files(upload)
    page.get_by_text("4 turns").first.wait_for()
    settle(page)
    navigate(page, "Inside each memory")
    page.get_by_role("combobox", name="Memory", exact=True).click()
    page.get_by_role("option", name="Notes (rule-based)", exact=True).click()
    page.locator(".md-line", has_text=hostile).first.wait_for()
    page.get_by_role("tab", name="Corrections").click()
    before = page.locator(".md-finding").inner_text()
    page.get_by_role("slider").press("Home")
    page.locator(".md-finding", has_not_text=before).wait_for()
    settle(page)
    assert page.get_by_role("tab", selected=True).inner_text() == "Corrections"


def test_compaction_does_not_count_dropped_turns_as_summarised():
    scenario = bundled_scenarios()[0]
    memory = memory_at(scenario, "compaction", Spec(budget=100), len(scenario.entries))
    view = look_inside(memory, "compaction", "Compaction", scenario.turns)
    summarised, dropped = list(view.fates.values()).count(DISTILLED), len(view.tables["Dropped"])
    assert summarised and dropped
    assert f"has put {summarised} turns into" in view.finding
    assert view.finding.endswith(f"and dropped {dropped}.")
