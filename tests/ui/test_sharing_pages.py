from memdash.conversation.parse import parse_scenario
from memdash.replay.spec import Spec
from memdash.store.runs import delete_runs, list_runs, save_run
from memdash.sweep.compare import run_benchmark
from tests.browser import finding, navigate, serve, settle, upload, visit

TALK = [
    {"speaker": "Planner", "text": "Billing is with Team Sedge.", "fact_id": "f1"},
    {"speaker": "Reviewer", "text": "Noted."},
    {"speaker": "Reviewer", "text": "Who has billing?", "required_fact_ids": ["f1"]},
]


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def volume(page):
    return page.get_by_label("Sessions a month", exact=True)


def test_a_run_is_saved_on_request_then_compared_reopened_and_deleted(new_page, memdash_home):
    with serve(memdash_home) as server:
        author, colleague = new_page(server.url), new_page(server.url)
        upload(author, {"name": "Our chat", "turns": TALK})
        visit(author, "/cost?volume=777")
        navigate(author, "Saved runs")
        assert author.get_by_text("Anyone who opens this dashboard can read").is_visible()
        assert not list_runs()
        for _ in range(2):
            click(author, "Save run")
        assert len(list_runs()) == 1
        budget = author.get_by_role("spinbutton", name="Budget")
        budget.fill("4")
        budget.press("Enter")
        author.get_by_text("0 got better and 2 got worse").wait_for()

        visit(colleague, "/runs?conversations=data_pipeline")  # so that little is replayed
        click(colleague, "Reopen")
        visit(colleague, "/queries")
        assert "Billing is with Team Sedge." in colleague.locator(".md-evidence").first.inner_text()
        navigate(colleague, "Cost")
        assert volume(colleague).input_value() == "777"
        click(colleague, "Back to my settings")
        assert volume(colleague).input_value() != "777"

        author.get_by_test_id("stMain").get_by_role("button", name="Delete").click()
        click(author, "Delete for good")
        assert finding(author).startswith("No run is saved yet")
        assert not list_runs()


def test_reopen_opens_no_other_run_when_the_chosen_one_is_gone(app):
    run = run_benchmark([parse_scenario({"turns": TALK}, "talk")], Spec(("window",)))
    _, newest = (save_run(run, title) for title in ("Old", "New"))
    app.multiselect("memories").set_value(["window"])
    app.switch_page("pages/runs.py").run()
    delete_runs([newest])
    app.button(f"reopen_{newest}").click().run()
    assert "was deleted meanwhile" in app.main.warning[0].value
    assert not app.session_state["memdash-tab"].opened
