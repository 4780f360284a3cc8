from memdash.replay.spec import Spec
from memdash.report import position
from memdash.scoring.run import Run
from tests.runs import outcome as made


def headline(app):
    return next(each.proto.body for each in app.get("html") if 'md-finding"' in each.proto.body)


def test_depth_is_the_share_of_other_text_that_comes_first():
    context = ("a" * 10, "b" * 20, "c" * 30)
    outcome = made("rag", 4, context=context, tokens=15, evidence_lines=(0, 1, 2))
    assert list(position.depths([outcome])) == [0, 0.25, 1]
    (row,) = position.position_rows(Run(Spec(("rag", "graph")), (), (outcome,)))
    assert (row["Memory"], row["In the middle"]) == ("Vector RAG", "33% (1/3)")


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


def test_the_position_page_dates_the_published_figures(app):
    app.switch_page("pages/position.py").run()
    assert not app.exception
    assert "in the middle of a prompt" in headline(app)
    assert "2023" in app.main.markdown[-1].value
