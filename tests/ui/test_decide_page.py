import html

from memdash.sweep.trial import Pass
from tests.browser import finding, navigate, settle, visit

SMALL = "/memo?conversations=support_escalation&min_accuracy=0"


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download memo", exact=True).click()
    return html.unescape(download.value.path().read_text("utf-8"))


def test_a_download_straight_after_a_change_holds_the_change(page):
    visit(page, SMALL)
    first = downloaded(page)
    assert f"<h1>{finding(page).splitlines()[0]}</h1>" in first
    assert "support_escalation" in first
    settle(page)
    page.get_by_label("Maximum cost").first.fill("0")  # the click is what commits the field
    assert "<h1>No memory meets the constraints.</h1>" in downloaded(page)
    settle(page)
    page.get_by_text("Leave the text out").click()
    without_text = downloaded(page)
    assert "support_escalation" not in without_text and "--no-text" in without_text


def test_a_click_on_the_ring_or_on_a_point_opens_it_on_every_page(page):
    visit(page, SMALL)
    choice = page.get_by_role("button", name="Open ").last.inner_text().removeprefix("Open ")
    trace = page.evaluate(
        """() => [...document.querySelectorAll(".js-plotly-plot")].at(-1).data
          .findIndex((each) => each.name === "Recommended")"""
    )
    page.locator(".js-plotly-plot").last.locator(".scatterlayer .trace").nth(trace).locator(
        ".point"
    ).click(force=True)
    assert (
        page.get_by_text("Every page now shows").locator("strong").inner_text().startswith(choice)
    )

    visit(page, SMALL)
    x, y = page.evaluate(
        """() => {
          const plot = [...document.querySelectorAll(".js-plotly-plot")].at(-1);
          const trace = plot.data.findIndex((each) => each.name === "Other set-ups");
          const at = plot.data[trace].y.indexOf(Math.min(...plot.data[trace].y));
          const line = plot.querySelectorAll(".scatterlayer .trace")[trace];
          const points = line.querySelectorAll(".point");
          const box = points[at].getBoundingClientRect();
          return [box.x + box.width / 2, box.y + box.height / 2];
        }"""
    )
    page.mouse.move(x, y)
    hover = page.locator(".hovertext").text_content()
    page.mouse.click(x, y)
    opened = page.get_by_text("Every page now shows").locator("strong").inner_text()
    name, budget = opened.split(" tokens")[0].replace("\u2060", "").split(" at ")
    assert hover.startswith(f"{name} at {budget} tokens")
    settle(page)
    navigate(page, "Overview")
    assert page.get_by_role("spinbutton", name="Budget").input_value() == budget.replace(",", "")
    assert name in finding(page)


def test_a_new_price_or_constraint_reruns_no_memory(app, monkeypatch):
    app.multiselect("conversations").select("support_escalation").run()
    app.switch_page("pages/memo.py").run()
    before = app.dataframe[-1].value["A month"].tolist()
    monkeypatch.delattr(Pass, "run")
    app.number_input("min_accuracy").set_value(10.0)
    app.number_input("volume").set_value(77).run()
    assert not app.exception
    assert app.dataframe[-1].value["A month"].tolist() != before


def test_a_reopened_run_keeps_its_constraints_and_its_recommendation(app):
    def headline():
        app.switch_page("pages/memo.py").run()
        return next(each.proto.body for each in app.get("html") if "<h1" in each.proto.body)

    def click(label):
        app.switch_page("pages/runs.py").run()
        next(button for button in app.button if button.label == label).click().run()

    app.multiselect("conversations").select("support_escalation").run()
    headline()
    app.number_input("min_accuracy").set_value(10.0).run()
    saved = headline()
    click("Save run")
    headline()
    app.number_input("min_accuracy").set_value(99.0).run()
    assert headline() != saved
    click("Reopen")
    assert headline() == saved
