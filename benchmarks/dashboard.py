"""How long a visitor waits, in a real browser: the first chart, a slider step and the Stress page.

python -m benchmarks.dashboard [--launch]

Needs Playwright and Chromium. Each round starts a new server with an empty data folder. The
first and second launch are timed beside a bare Streamlit app with one Plotly chart; --launch times
only those.
"""

import compileall
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep, time

from playwright.sync_api import Browser, Page, sync_playwright

import memdash
from tests.browser import Visitor, launch, menu_link, serve, settle, visit

ROUNDS = 3
LAUNCHES = 5  # two programs share the cores, so each launch differs
STEPS = 5
BARE_APP = """
import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Bar(y=[1, 2, 3])))
"""
FIRST, SECOND, BARE = "Launch to first chart", "The second launch", "The same for a bare app"
# Asked in every frame, and timed in the page: the test driver may hear of it much later.
CHART_PAINTED = """() => document.querySelector(".js-plotly-plot .point")
  && new Promise(done => setTimeout(() => done(Date.now())))"""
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


def first_chart(browser: Browser, command: list[str], home: Path) -> float:
    """From starting a server, whose port ends `command`, to its first chart in a new profile."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    visitor = Visitor(browser, f"http://127.0.0.1:{port}")
    started = time()
    server = subprocess.Popen(
        [sys.executable, "-m", *command, str(port)],
        cwd=home,
        env={**os.environ, "MEMDASH_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while not is_listening(port):
            if server.poll() is not None:
                sys.exit(f"{command[0]} did not start.")
        visitor.page.goto("/", wait_until="commit")
        return visitor.page.wait_for_function(CHART_PAINTED).json_value() / 1000 - started
    finally:
        visitor.leave()
        server.kill()
        server.wait()


def is_listening(port: int) -> bool:
    """Asked twice, since memdash opens the port for a moment to see that it is free."""
    for _ in range(2):
        sleep(0.01)
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)):
                return False
    return True


def launches(browser: Browser, home: Path) -> Iterator[tuple[str, float]]:
    (home / "bare.py").write_text(BARE_APP)
    quiet = "--server.headless=true --server.address=127.0.0.1 --browser.gatherUsageStats=false"
    bare = ["streamlit", "run", "bare.py", *quiet.split(), "--server.port"]
    yield BARE, first_chart(browser, bare, home)
    for name in (FIRST, SECOND):
        yield name, first_chart(browser, ["memdash", "--no-browser", "--port"], home)


def pages(browser: Browser, home: Path) -> Iterator[tuple[str, float]]:
    with serve(home) as server:
        visitor = Visitor(browser, server.url)
        page = visitor.page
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
        browser = launch(playwright, chromium)
        for measure in (launches,) if "--launch" in sys.argv else (launches, pages):
            for _ in range(LAUNCHES if measure is launches else ROUNDS):
                with tempfile.TemporaryDirectory() as home:
                    for name, taken in measure(browser, Path(home)):
                        seconds[name].append(taken)
    print(f"{'Median':<26}{'Seconds':>8}{'Slowest':>9}")
    for name, times in seconds.items():
        print(f"{name:<26}{median(times):>8.2f}{max(times):>9.2f}")
    for name in (FIRST, SECOND):
        print(f"{name}: {median(seconds[name]) / median(seconds[BARE]):.2f} times the bare app's.")


if __name__ == "__main__":
    main()
