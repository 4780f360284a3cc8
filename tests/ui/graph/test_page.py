"""The tabs under the graph, without a browser."""

from dataclasses import replace
from pathlib import Path

import pytest

from memdash.conversation.model import Scenario
from memdash.core import Fact, Turn
from memdash.importers.load import load_bytes
from memdash.memories.graph import strike_key
from tests.ui.visitor import bring


@pytest.fixture
def open_graph(app):
    def open_with(scenario):
        bring(app, scenario)
        app.switch_page("pages/graph.py").run()
        assert not app.exception
        return app

    return open_with


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def superseded(app):
    return [row.Turn for row in app.dataframe[0].value.dropna().itertuples()]


def test_a_relation_can_be_corrected_and_the_correction_undone(open_graph, scenario):
    app = open_graph(scenario)
    app.selectbox("graph_relation").set_value("DEPENDS_ON").run()
    labelled(app.button, "Keep one value").click().run()
    assert superseded(app) == [1, 7]
    labelled(app.button, "Remove").click().run()
    assert superseded(app) == [1]


def test_an_alias_merges_two_entities(open_graph, scenario):
    app = open_graph(scenario)
    labelled(app.selectbox, "This name").set_value("Inkfish")
    labelled(app.selectbox, "means the same as").set_value("Quillfish")
    labelled(app.button, "Merge them").click().run()
    assert len(labelled(app.selectbox, "Find an entity").options) == 8
    assert "Inkfish" not in labelled(app.selectbox, "Find an entity").options


def test_merges_chain(open_graph, scenario):
    app = open_graph(scenario)
    for said, name in (("Inkfish", "Quillfish"), ("Quillfish", "Redis")):
        labelled(app.selectbox, "This name").set_value(said)
        labelled(app.selectbox, "means the same as").set_value(name)
        labelled(app.button, "Merge them").click().run()
    assert not {"Inkfish", "Quillfish"} & set(labelled(app.selectbox, "Find an entity").options)


def test_a_struck_fact_supersedes_nothing(open_graph, scenario):
    struck = strike_key(Fact("Quillfish", "USES", "Postgres", 4))
    assert superseded(open_graph(replace(scenario, struck=(struck,)))) == []


def test_under_a_cap_the_graph_is_as_it_stood_at_the_turn(open_graph, scenario):
    app = open_graph(scenario)
    labelled(app.number_input, "Graph cap (turns)").set_value(1).run()
    assert "MySQL" not in labelled(app.selectbox, "Find an entity").options
    assert any("has dropped" in each.value for each in app.caption)
    app.session_state["graph_canvas"] = {"view": {"turn": 1, "id": 0.5}}  # as the slider reports
    app.run()
    assert "the cap had kept at turn 1," in labelled(app.tabs, "Download").caption[0].value
    assert set(labelled(app.selectbox, "Find an entity").options) == {"Quillfish", "MySQL"}


@pytest.mark.parametrize(("text", "facts"), [("東京は晴れです。", 0), ("Quillfish uses MySQL.", 1)])
def test_one_unlabelled_turn_is_enough(open_graph, text, facts):
    app = open_graph(Scenario("short", (Turn(1, "Planner", text),)))
    assert len(labelled(app.selectbox, "Find an entity").options) == 2 * facts
    assert any("for English" in caption.value for caption in app.caption)


def test_a_secret_in_a_record_is_masked_everywhere(open_graph):
    log = Path(__file__).parents[2] / "masking" / "logs" / "secret_in_record.jsonl"
    app = open_graph(load_bytes(log.read_bytes(), log.name).scenarios[0])
    shown = [str(box.options) for box in app.selectbox] + [t.value.to_csv() for t in app.dataframe]
    shown += [str(each.proto) for each in app.get("bidi_component")]
    # The facts' table and the canvas hold it.
    assert sum("[secret" in each for each in shown) >= 2 and "ZQ" not in "".join(shown)
