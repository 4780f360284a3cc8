from memdash.store.runs import list_runs
from tests.browser import finding, navigate, serve, settle, upload, visit

TALK = [
    {"speaker": "Planner", "text": "Billing is with Team Sedge.", "fact_id": "f1"},
    {"speaker": "Reviewer", "text": "Noted."},
    {"speaker": "Reviewer", "text": "Who has billing?", "required_fact_ids": ["f1"]},
]


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def test_a_run_is_saved_on_request_then_compared_reopened_and_deleted(new_page, memdash_home):
    with serve(memdash_home) as server:
        author, colleague = new_page(server.url), new_page(server.url)
        upload(author, {"name": "Our chat", "turns": TALK})
        navigate(author, "Saved runs")
        assert author.get_by_text("Anyone who opens this dashboard can read").is_visible()
        assert not list_runs()
        click(author, "Save run")
        budget = author.get_by_role("spinbutton", name="Budget")
        budget.fill("4")
        budget.press("Enter")
        author.get_by_text("0 got better and 2 got worse").wait_for()

        visit(colleague, "/runs")
        click(colleague, "Reopen")
        navigate(colleague, "Queries")
        assert "Billing is with Team Sedge." in colleague.locator(".md-evidence").first.inner_text()

        click(author, "Delete")
        click(author, "Delete for good")
        assert finding(author).startswith("No run is saved yet")
        assert not list_runs()
