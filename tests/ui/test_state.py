"""The sidebar and a visitor's state, without a browser."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from memdash.api import run_benchmark
from memdash.bench.run import Spec
from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.load import parse_scenario
from memdash.store import runs
from memdash.ui import state

MINE = parse_scenario({"name": "mine", "turns": [{"speaker": "A", "text": "Hello."}]})
OTHER = replace(MINE, name="other")


def frame_and_action():
    import streamlit as st

    from memdash.ui import rerun, sidebar, state

    with rerun.of_page():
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
    assert visitor.multiselect("conversations").value == ["mine + 1 more"]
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
