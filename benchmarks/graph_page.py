"""The Graph page on a large graph, in a real browser: laying out a view, and a slider step.

python -m benchmarks.graph_page

Needs Playwright and Chromium. The conversation is generated.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.dashboard import STEPS, find_chromium, until_drawn
from memdash.report.graph.scope import MOST_ENTITIES
from tests.browser import Visitor, launch, navigate, serve, settle, visit

ENTITIES = 2_000


def conversation() -> bytes:
    """A tree in which each service has five others that depend on it."""
    texts = (f"Service{n} depends on Service{n // 5}." for n in range(1, ENTITIES))
    return json.dumps([{"speaker": "Planner", "text": text} for text in texts]).encode()


def slider_step(page: Page) -> float:
    slider = page.get_by_role("slider", name="Turn")
    return median(until_drawn(page, lambda: slider.press("ArrowLeft")) for _ in range(STEPS))


def measure(page: Page) -> None:
    visit(page, "/scenarios")
    page.locator("input[type=file]").set_input_files(
        {"name": "services.json", "mimeType": "application/json", "buffer": conversation()}
    )
    page.locator(".md-finding", has_text="1 conversation").wait_for()
    settle(page)
    navigate(page, "Graph")
    steps = {"a readable number": slider_step(page)}
    page.get_by_role("button", name="View").click()
    most = page.get_by_role("slider", name="Most entities drawn")
    layout = until_drawn(page, lambda: most.press("End"))
    page.keyboard.press("Escape")
    settle(page)
    steps[str(MOST_ENTITIES)] = slider_step(page)
    for drawn, seconds in steps.items():
        print(f"Slider step, {drawn} of {ENTITIES:,} drawn: {seconds:.2f} s")
    print(f"Laying out {MOST_ENTITIES}: {layout:.2f} s")


def main() -> None:
    chromium = find_chromium()
    with (
        tempfile.TemporaryDirectory() as home,
        serve(Path(home)) as server,
        sync_playwright() as playwright,
    ):
        visitor = Visitor(launch(playwright, chromium), server.url)
        measure(visitor.page)
        if problems := visitor.leave():
            sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
