"""Links, saved runs and drafts, each over the visitor's own choices. A new AppTest is a new tab."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelPrice
from streamlit.testing.v1 import AppTest

from memdash.conversation.bundled import bundled_scenarios
from memdash.cost import tariff
from memdash.store import runs
from memdash.store.workspace import Workspace
from memdash.store.workspace_file import workspaces_path
from memdash.ui import choices, cookies, state
from tests.ui.test_state import MINE, OTHER, act, frame_and_action
from tests.ui.visitor import widget

VOLUME, DRAFT = choices.PRICES["volume"], state.Kept("answer", str, "")


@pytest.fixture
def tab(monkeypatch):
    """Opens a link in one of a browser's tabs, which is a reload if that tab was open before."""

    def open_link(link=(), name="first", browser="mine"):
        monkeypatch.setattr(cookies, "secret", lambda _: browser)
        monkeypatch.setattr(cookies, "tab_id", lambda: name)
        visitor = AppTest.from_function(frame_and_action, default_timeout=60)
        visitor.query_params.update(link)
        return visitor.run()

    return open_link


def value(visitor, kept):
    seen = []
    act(visitor, lambda: seen.append(kept.get()))
    return seen[0]


def test_a_link_shows_the_senders_view_in_a_used_browser_and_replaces_nothing_there(tab):
    sent = tab(browser="theirs").query_params
    act(tab(), lambda: (state.add_scenarios([MINE]), VOLUME.set(5)))
    guest = tab(sent, "second")
    assert (guest.session_state["selected"], value(guest, VOLUME)) == (bundled_scenarios(), 10_000)
    later = tab(name="third")
    assert (later.session_state["selected"], value(later, VOLUME)) == ((MINE,), 5)


def test_two_selections_that_begin_alike_have_two_links(tab):
    visitor, third, links = tab(), replace(MINE, name="third"), []
    for pair in ((MINE, OTHER), (MINE, third)):
        act(visitor, lambda pair=pair: state.add_scenarios(pair))
        links.append(dict(visitor.query_params))
    assert "mine" not in str(links)
    selected = [tab(link, "second").session_state["selected"] for link in links]
    assert selected == [(MINE, OTHER), (MINE, third)]


def test_a_code_stays_the_same_through_a_page_that_does_not_read_it(tab):
    visitor = tab()
    act(visitor, lambda: (state.add_scenarios([MINE]), choices.CONVERSATION.set("mine")))
    assert tab(visitor.query_params).query_params == visitor.query_params


def test_a_link_to_a_saved_run_picks_the_same_conversation_for_a_colleague(tab):
    visitor, seen = tab({"memories": "window"}), []
    act(visitor, lambda: state.add_scenarios([MINE, OTHER]))
    act(visitor, lambda: (runs.save_run(state.current_run()), choices.CONVERSATION.set("other")))
    act(visitor, lambda: state.open_run(runs.list_runs()[0]))
    assert "other" not in str(visitor.query_params)
    colleague = tab(visitor.query_params, browser="theirs")
    act(colleague, lambda: seen.append(choices.CONVERSATION.get(["mine", "other"])))
    assert seen == ["other"]


def test_a_value_out_of_range_in_a_link_is_left_out_and_named(tab):
    visitor = tab({"volume": "0", "budget": "64"})
    assert (value(visitor, VOLUME), visitor.session_state["spec"].budget) == (10_000, 64)
    assert "volume" in visitor.main.markdown[0].value


def test_a_draft_belongs_to_its_tab_and_its_conversation(tab):
    act(tab(), lambda: (state.add_scenarios([MINE]), DRAFT.of(MINE).set("Hello")))
    assert value(tab(name="second"), DRAFT.of(MINE)) == ""
    reloaded = tab()
    assert value(reloaded, DRAFT.of(MINE)) == "Hello"
    namesake = replace(MINE, entries=(replace(MINE.entries[0], text="Bye."),))
    assert value(reloaded, DRAFT.of(namesake)) == ""


def test_a_workspace_of_format_1_keeps_its_drafts_selection_and_prices(tab):
    workspace = Workspace(workspaces_path(), "mine")
    workspace.add(MINE, MINE.digest)
    for name, old in {"answer-mine": "Hello", "selection": ["mine"], "terms/volume": 7}.items():
        workspace.set_value(name, json.dumps(old))
    visitor = tab()
    assert visitor.session_state["selected"] == (MINE,)
    assert (value(visitor, DRAFT.of(MINE)), value(visitor, VOLUME)) == ("Hello", 7)


@pytest.mark.parametrize("ending", ["a point is clicked", "a colleague deletes it"])
def test_a_saved_runs_prices_and_the_visitors_never_replace_each_other(tab, ending):
    visitor = tab({"conversations": "db_outage", "memories": "window"})
    act(visitor, lambda: (VOLUME.set(5), runs.save_run(state.current_run(), "", {"volume": "777"})))
    (saved,) = runs.list_runs()
    act(visitor, lambda: state.open_run(saved))
    assert value(tab(visitor.query_params, browser="theirs"), VOLUME) == 777
    visitor = tab(visitor.query_params)
    act(visitor, lambda: VOLUME.set(888))
    if ending == "a point is clicked":
        act(visitor, lambda: state.use_setup("window", 64))
        assert runs.list_runs() == [saved]
    else:
        runs.delete_runs([saved.id])
        visitor = tab(visitor.query_params)
    assert value(visitor, VOLUME) == 5
    assert [each.name for each in visitor.session_state["selected"]] == ["db_outage"]


def choose(app, talk, memory):
    widget(app, "conversations").set_value([talk])
    widget(app, "memories").set_value(["history", memory]).run()


def click_on_saved_runs(app, label):
    app.switch_page("pages/runs.py").run()
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def monthly_bills(app):
    app.switch_page("pages/cost.py").run()
    return next(each.value for each in app.dataframe if "A month" in each.value)["A month"].tolist()


@pytest.fixture
def double_the_list_price(monkeypatch):
    def double():
        _, model = get_snapshot().find_provider_model("claude-sonnet-4-6", None, None, None)
        monkeypatch.setattr(
            model, "prices", ModelPrice(input_mtok=Decimal(6), output_mtok=Decimal(30))
        )
        tariff.model_tariff.cache_clear()

    yield double
    tariff.model_tariff.cache_clear()


def test_a_saved_run_keeps_its_bill_when_a_list_price_changes(app, double_the_list_price):
    choose(app, "db_outage", "window")
    saved = monthly_bills(app)
    click_on_saved_runs(app, "Save run")
    double_the_list_price()
    assert monthly_bills(app) != saved
    click_on_saved_runs(app, "Reopen")
    assert monthly_bills(app) == saved


def test_two_runs_are_compared_by_their_choices_and_their_bills(app):
    bills = []
    for memory, volume in (("window", 10_000), ("bm25", 20_000)):
        choose(app, "db_outage", memory)
        monthly_bills(app)
        widget(app, "volume").set_value(volume).run()
        bills.append(monthly_bills(app)[1])
        click_on_saved_runs(app, "Save run")
    said = next(each.value for each in app.markdown if "results" in each.value).replace("\\", "")
    row = app.dataframe[1].value.set_index("Memory").loc["Sliding window → BM25"].iloc[0]
    assert (row["On"], row["Bill a month"]) == ("Evidence found", f"{bills[0]} → {bills[1]}")
    assert row["Before"] != row["After"]
    assert "volume default → 20,000" in said

    choose(app, "data_pipeline", "window")
    click_on_saved_runs(app, "Save run")
    assert not app.error


def test_the_articles_protocol_shows_no_figure_of_the_fair_run(app):
    widget(app, "conversations").set_value(["data_pipeline"])
    widget(app, "memories").set_value(["history", "rag"])
    widget(app, "protocol").set_value("article").run()
    app.switch_page("pages/overview.py").run()
    assert "Bill a month" not in app.table[0].value
