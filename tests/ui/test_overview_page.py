from memdash.conversation.parse import parse_scenario
from tests.logs import order_desk
from tests.ui.visitor import bring, widget

TURNS = [
    {"speaker": "Ann", "text": "Quillfish uses MySQL.", "fact_id": "old"},
    {"speaker": "Bo", "text": "Quillfish now uses Postgres.", "fact_id": "new"},
    {"speaker": "Ann", "text": "What does Quillfish use?", "required_fact_ids": ["new"]}
    | {"stale_fact_ids": ["old"]},
]


def test_every_memory_has_a_card_and_both_measures(app):
    bring(app, parse_scenario({"name": "talk", "turns": TURNS}))
    seven = ["history", "rag", "bm25", "ranked", "window", "notes", "graph"]
    widget(app.switch_page("pages/overview.py").run(), "memories").set_value(seven).run()
    assert sum(each.proto.body.count('class="md-strip"') for each in app.get("html")) == 7
    assert "Outdated value sent" in app.get("plotly_chart")[0].proto.spec
    sent = app.table[0].value.set_index("Memory")["Outdated value sent"].str.replace("\\", "")
    assert (sent["Ranked search"], sent["Context graph"]) == ("100% (1/1)", "0% (0/1)")


def test_a_logs_example_names_its_values_and_their_tools_with_no_json(app):
    bring(app, order_desk(2))
    widget(app.switch_page("pages/overview.py").run(), "memories").set_value(
        ["history", "window"]
    ).run()
    example = next(each.proto.body for each in app.get("html") if "For example" in each.proto.body)
    assert "ORD-700" in example and ", in the result of " in example and "&quot;" not in example
