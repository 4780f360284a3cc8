"""No page sends a log's secrets to the browser."""

import pytest

from memdash.conversation.edit import Question, edited
from memdash.importers.load import load_path
from memdash.paths import app_folder
from tests.masking.test_commands import PASSWORD, RECORD, leaks
from tests.ui.visitor import bring, own


def sent(app):
    """All that the page's elements hold, tables and components included."""
    assert not app.exception
    protos = [node.proto for node in app._tree if getattr(node, "proto", None)]
    return b" ".join(proto.SerializeToString() for proto in protos).decode("latin-1")


@pytest.fixture
def visitor(app):
    (log,) = load_path(RECORD).scenarios
    question = Question(f"Is {PASSWORD} the password?", 4, (3,), PASSWORD, quotes=(PASSWORD,))
    bring(app, edited(log, [question]))
    return app


def test_no_page_shows_a_secret(visitor):
    with_masks = []
    for page in sorted((app_folder() / "pages").glob("*.py")):
        text = sent(visitor.switch_page(f"pages/{page.name}").run())
        assert (page.stem, leaks(text), "2 secrets masked" in text) == (page.stem, [], True)
        with_masks += [page.stem] * ("[secret 2]" in text)
    assert {"ask", "graph", "queries", "scenarios"} <= set(with_masks)


def test_a_test_made_from_masked_text_holds_the_real_text(visitor):
    def run(tab):
        visitor.session_state["ask-tab"] = tab
        assert not leaks(sent(visitor.run()))

    visitor.switch_page("pages/ask.py")
    for tab in ("Hindsight tests", "Suggested questions", "Edit tests", "Ask"):
        run(tab)
    next(box for box in visitor.text_input if box.label == "Right answer").set_value("[secret 1]")
    next(box for box in visitor.checkbox if box.label.startswith("**3**")).check()
    run("Ask")
    next(button for button in visitor.button if button.label == "Save as a test").click()
    run("Ask")
    (query,) = [each.queries[-1] for each in own(visitor).values()]
    assert PASSWORD in query.text and query.ground_truth.startswith("sk_live_")
