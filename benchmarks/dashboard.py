"""How long a visitor waits, in a real browser: the first chart, a slider step and the Stress page.

python -m benchmarks.dashboard

Needs Playwright and Chromium. Each round starts a new server with an empty data folder.
"""

import compileall
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Browser, Page, sync_playwright

import memdash
from tests.browser import Visitor, menu_link, serve, settle, visit

ROUNDS = 3
STEPS = 5
TARGET_SECONDS = {
    "Launch to first chart": 6.0,
    "Scaling slider step": 0.5,
    "Graph slider step": 0.5,
    "Stress page, cold": 5.0,
    "Stress page, cached": 1.0,
}
CHART = ".js-plotly-plot .point"
# A short run may never show as running, so a new headline counts as its start too.
WATCH_FOR_A_RUN = """() => {
  const state = () => document.querySelector('[data-testid="stApp"]').dataset.testScriptState;
  const headline = () => document.querySelector(".md-finding")?.textContent;
  const before = headline();
  let started = false;
  window.runFinished = false;
  new MutationObserver((_, observer) => {
    started ||= state() === "running" || headline() !== before;
    if (started && state() === "notRunning") {
      window.runFinished = true;
      observer.disconnect();
    }
  }).observe(document.body, {attributes: true, childList: true, subtree: true});
}"""
NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def until_drawn(page: Page, action: Callable[[], None]) -> float:
    """The seconds from an action to the frame after the run that it causes."""
    page.evaluate(WATCH_FOR_A_RUN)
    started = perf_counter()
    action()
    page.wait_for_function("window.runFinished")
    page.evaluate(NEXT_FRAME)
    seconds = perf_counter() - started
    settle(page)
    return seconds


def slider_step(page: Page, path: str) -> float:
    visit(page, path)
    slider = page.get_by_role("slider", name="Turn").first
    return median(until_drawn(page, lambda: slider.press("ArrowLeft")) for _ in range(STEPS))


def open_stress(page: Page) -> float:
    visit(page)
    link = menu_link(page, "Stress")
    link.hover()
    return until_drawn(page, link.click)


def one_round(browser: Browser, home: Path) -> Iterator[tuple[str, float]]:
    started = perf_counter()
    with serve(home) as server:
        visitor = Visitor(browser, server.url)
        page = visitor.page
        page.goto("/", wait_until="commit")
        page.locator(CHART).first.wait_for()
        yield "Launch to first chart", perf_counter() - started
        yield "Stress page, cold", open_stress(page)
        yield "Stress page, cached", open_stress(page)
        yield "Scaling slider step", slider_step(page, "/scaling")
        yield "Graph slider step", slider_step(page, "/graph")
        if problems := visitor.leave():
            sys.exit("\n".join(problems))


def find_chromium() -> str:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("This needs Chromium on PATH.")
    return chromium


def main() -> None:
    chromium = find_chromium()
    compileall.compile_dir(Path(memdash.__file__).parent, quiet=1)
    seconds = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as home:
                for name, taken in one_round(browser, Path(home)):
                    seconds[name].append(taken)
    print(f"{'Median of ' + str(ROUNDS):<24}{'Seconds':>8}{'Slowest':>9}{'Target':>8}")
    for name, target in TARGET_SECONDS.items():
        taken = median(seconds[name])
        verdict = "met" if taken <= target else "MISSED"
        print(f"{name:<24}{taken:>8.2f}{max(seconds[name]):>9.2f}{target:>8.1f}  {verdict}")


if __name__ == "__main__":
    main()
