"""The sidebar and a visitor's state, without a browser."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.conversation.edit import Question, edited
from memdash.conversation.parse import parse_scenario
from memdash.replay.spec import Spec
from memdash.report.budget import suitable_budget
from memdash.store import runs
from memdash.store.workspace_file import workspaces_path
from memdash.sweep.compare import run_benchmark
from memdash.ui import cookies, state
from tests.store.test_workspace import noise
from tests.ui.visitor import own, widget

MINE = parse_scenario({"name": "mine", "turns": [{"speaker": "A", "text": "Hello."}]})
OTHER = replace(MINE, name="other")


def frame_and_action():
    import streamlit as st

    from memdash.ui import rerun, sidebar, state

    with rerun.of_page("overview"):
        sidebar.draw()
        st.session_state.pop("action", lambda: None)()
        st.session_state["spec"] = state.current_spec()
        st.session_state["selected"] = state.selected_scenarios()


@pytest.fixture
def visitor():
    return AppTest.from_function(frame_and_action, default_timeout=60).run()


def act(visitor, action):
    visitor.session_state["action"] = action
    visitor.run()
    assert not visitor.exception
    return visitor.session_state["selected"]


def test_a_newcomer_gets_every_bundled_conversation_and_the_default_spec(visitor):
    assert visitor.session_state["selected"] == bundled_scenarios()
    assert visitor.session_state["spec"] == Spec()


def test_collections_and_single_conversations_combine_without_repeats(visitor):
    article = tuple(each for each in bundled_scenarios() if each.collection == "article")
    last = bundled_scenarios()[-1]
    visitor.multiselect("conversations").set_value(
        ["All article-style", article[0].name, last.name]
    )
    assert visitor.run().session_state["selected"] == (*article, last)


def test_an_upload_becomes_the_selection_and_stays_private(visitor):
    assert act(visitor, lambda: state.add_scenarios([MINE, OTHER])) == (MINE, OTHER)
    assert widget(visitor, "conversations").value == ["mine + 1 more"]
    stranger = AppTest.from_function(frame_and_action).run()
    assert "mine" not in stranger.multiselect("conversations").options


def test_an_upload_overwrites_nothing_and_is_not_doubled(visitor):
    clash = replace(MINE, name=bundled_scenarios()[0].name)
    for _ in range(2):
        (kept,) = act(visitor, lambda: state.add_scenarios([clash]))
        assert kept.name == f"{clash.name} (2)"


def test_removing_the_selection_falls_back_to_the_bundled_conversations(visitor):
    act(visitor, lambda: state.add_scenarios([MINE, OTHER]))
    assert act(visitor, lambda: state.remove_scenario("mine")) == (OTHER,)
    assert act(visitor, lambda: state.remove_scenario("other")) == bundled_scenarios()


def test_an_edit_to_a_bundled_conversation_can_be_undone(visitor):
    original = bundled_scenarios()[0]
    edited = replace(original, description="Edited")
    assert act(visitor, lambda: state.replace_scenario(edited))[0] == edited
    assert act(visitor, lambda: state.remove_scenario(edited.name))[0] == original


def test_a_saved_run_takes_over_without_its_model_and_gives_the_settings_back(visitor):
    run = run_benchmark([MINE], Spec(("rag",), budget=99))
    run = replace(run, spec=Spec(("rag", "gone:factory"), 99, model="big", model_roles=("reader",)))
    visitor.number_input("budget").set_value(64).run()
    runs.save_run(run, "Last week")
    assert act(visitor, lambda: state.open_run(runs.list_runs()[0])) == run.scenarios
    assert visitor.session_state["spec"] == Spec(("rag",), 99)
    seen = []
    act(visitor, lambda: seen.append(state.current_run()))
    assert seen == [run]
    visitor.sidebar.button[0].click().run()
    assert visitor.session_state["spec"] == Spec(budget=64)
    assert visitor.session_state["selected"] == bundled_scenarios()


@pytest.mark.parametrize(
    "form",
    ["{}/private/tokenizer.json", "private/tokenizer.json", "private", "../private", "~/private"],
)
def test_a_visitor_cannot_name_a_file_as_the_tokenizer(form, tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "tokenizer.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    visitor = AppTest.from_function(frame_and_action, default_timeout=60)
    visitor.query_params["tokenizer"] = form.format(tmp_path)
    assert "must be a model" in visitor.run().error[0].value
    assert "spec" not in visitor.session_state


def test_the_operator_can_offer_a_tokenizer_file(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMDASH_TOKENIZER", str(tmp_path))
    visitor.run().selectbox("tokenizer").select_index(1).run()
    assert visitor.session_state["spec"].tokenizer == str(tmp_path)


def test_a_problem_that_the_visitor_can_fix_is_a_message(app):
    app.segmented_control("protocol").set_value("article")
    app.switch_page("pages/memo.py").run()
    assert not app.exception
    assert "Choose the fair protocol" in app.error[0].value


@pytest.mark.parametrize("memories", [["history"], ["graph"], ["graph-oracle"]])
@pytest.mark.parametrize("name", ["overview", "queries", "scaling"])
def test_the_comparison_pages_draw_with_nothing_to_compare(app, name, memories):
    app.multiselect("conversations").select(bundled_scenarios()[0].name)
    app.multiselect("memories").set_value(memories).run()
    app.switch_page(f"pages/{name}.py").run()
    assert not app.exception
    assert app.get("plotly_chart")


def with_test(scenario, text):
    return edited(scenario, [Question(text, len(scenario.entries), (1,))])


def save_and_open(visitor, run):
    runs.save_run(run)
    act(visitor, lambda: state.open_run(runs.list_runs()[0]))


def test_the_same_file_again_selects_the_labelled_copy(visitor):
    act(visitor, lambda: state.add_scenarios([MINE]))
    act(visitor, lambda: state.replace_scenario(with_test(MINE, "Who?")))
    assert act(visitor, lambda: state.add_scenarios([MINE])) == (with_test(MINE, "Who?"),)


def test_tests_added_under_a_saved_run_join_those_made_since(visitor):
    def label_both(text):
        for scenario in (MINE, OTHER):
            state.replace_scenario(with_test(scenario, text))

    act(visitor, lambda: state.add_scenarios([MINE, OTHER]))
    act(visitor, lambda: label_both("Since?"))
    save_and_open(visitor, run_benchmark([MINE, OTHER], Spec(("window",))))
    selected = act(visitor, lambda: label_both("Under?"))
    assert [{query.text for query in each.queries} for each in selected] == [
        {"Since?", "Under?"}
    ] * 2


def test_a_saved_runs_conversation_replaces_no_other_of_its_name(visitor):
    namesake = parse_scenario({"name": "mine", "turns": [{"speaker": "B", "text": "Bye."}]})
    act(visitor, lambda: state.add_scenarios([namesake]))
    save_and_open(visitor, run_benchmark([MINE], Spec(("window",))))
    act(visitor, lambda: state.replace_scenario(with_test(MINE, "Who?")))
    assert own(visitor) == {
        "mine": namesake,
        "mine (2)": replace(with_test(MINE, "Who?"), name="mine (2)"),
    }


def test_a_run_says_if_it_holds_no_prices_and_closes_when_deleted(visitor):
    number = runs.save_run(run_benchmark([MINE], Spec(("window",))))
    act(visitor, lambda: state.open_run(runs.list_runs()[0]))
    assert any("holds no model" in each.value for each in visitor.sidebar.caption)
    runs.delete_runs([number])
    assert visitor.run().session_state["selected"] == bundled_scenarios()
    assert "was deleted" in visitor.main.markdown[0].value
    act(visitor, lambda: state.add_scenarios([MINE]))
    assert not any("was deleted" in each.value for each in visitor.main.markdown)


def test_undo_brings_back_the_conversations_and_their_selection(visitor):
    def remove():
        with state.undoable("Removed"):
            state.remove_scenario("mine")

    act(visitor, lambda: state.add_scenarios([MINE, OTHER]))
    assert act(visitor, remove) == (OTHER,)
    assert visitor.button("undo").click().run().session_state["selected"] == (MINE, OTHER)


def test_a_click_counts_again_only_once_its_result_is_on_the_screen(visitor):
    clicks, seen = state.Kept("clicks", int, 0), []

    def click():
        if state.once("count"):
            clicks.set(clicks.get() + 1)

    act(visitor, lambda: (click(), click()))
    act(visitor, click)
    act(visitor, lambda: seen.append(clicks.get()))
    assert seen == [2]


def test_the_budget_follows_the_conversations_until_it_is_set(visitor):
    def budget_for(selection):
        visitor.multiselect("conversations").set_value(selection).run()
        return visitor.session_state["spec"].budget

    suited = suitable_budget(bundled_agent_logs())
    assert budget_for(["All agent logs"]) == suited > 256
    assert any("suit the size" in each.value for each in visitor.sidebar.caption)
    assert budget_for([]) == 256
    widget(visitor, "budget").set_value(64).run()
    assert budget_for(["All agent logs"]) == 64
    assert visitor.button("suit-budget").click().run().session_state["spec"].budget == suited


def test_the_article_protocol_leaves_out_the_memories_that_it_lacks(visitor):
    visitor.multiselect("memories").select("bm25")
    visitor.segmented_control("protocol").set_value("article").run()
    assert visitor.session_state["spec"] == Spec(protocol="article")
    assert "BM25" in visitor.sidebar.warning[0].value


def test_a_damaged_file_leaves_the_dashboard_working_and_says_that_nothing_is_kept(monkeypatch):
    monkeypatch.setattr(cookies, "secret", lambda _: "secret")
    workspaces_path().write_text("Not a database at all.")
    visitor = AppTest.from_function(frame_and_action, default_timeout=60).run()
    assert act(visitor, lambda: state.add_scenarios([MINE])) == (MINE,)
    assert any("Not kept" in each.value for each in visitor.sidebar.caption)
    assert workspaces_path().read_text() == "Not a database at all."


def test_an_upload_over_the_limit_is_refused_and_the_selection_stays(visitor, monkeypatch):
    monkeypatch.setenv("MEMDASH_WORKSPACE_MB", "1")
    act(visitor, lambda: state.add_scenarios([MINE]))
    act(visitor, lambda: state.add_scenarios([noise("large", 1_100_000)]))
    assert "its limit is 1 MB" in visitor.error[0].value
    assert visitor.run().session_state["selected"] == (MINE,)


def test_failed_runs_can_be_left_out_while_some_succeeded(visitor):
    won, lost = replace(MINE, succeeded=True), replace(OTHER, succeeded=False)
    visitor.session_state["action"] = lambda: state.add_scenarios([won, lost])
    visitor.run().run()
    assert visitor.session_state["selected"] == (won, lost)
    widget(visitor, "successful_only").set_value(True).run()
    assert visitor.session_state["selected"] == (won,)
    visitor.session_state["action"] = lambda: state.add_scenarios([lost])
    assert visitor.run().session_state["selected"] == (lost,)
