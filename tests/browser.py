"""Driving a real server from a real browser, for the tests and the benchmarks."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary, WeakSet

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE_SECONDS = 90
# Whatever is not kept as text makes an element, a request or a dialog that the tests can see.
HOSTILE = (
    '<script>alert(1)</script><img src="/planted" onerror="alert(2)"> '
    '<a href="/planted">link</a> ![image](/planted) [link](/planted)'
)
HOSTILE_TALK = {
    "name": f"Evil {HOSTILE}",
    "description": HOSTILE,
    "turns": [
        {
            "speaker": HOSTILE,
            "text": f"Billing uses Redis. {HOSTILE}",
            "fact_id": "f1",
            "subject": "Billing",
            "predicate": "USES",
            "object": HOSTILE,
        },
        {"speaker": "Planner", "text": HOSTILE},
        {
            "speaker": HOSTILE,
            "text": f"=What does Billing use? {HOSTILE}",
            "query_type": HOSTILE,
            "required_fact_ids": ["f1"],
            "ground_truth": HOSTILE,
        },
    ],
}

# An exception may be gone after the next rerun, so each one is reported as it appears.
_WATCH_FOR_EXCEPTIONS = """
new MutationObserver(() => {
  for (const shown of document.querySelectorAll('[data-testid="stException"]:not([data-seen])')) {
    shown.dataset.seen = "yes";
    window.reportException(shown.textContent);
  }
}).observe(document, {childList: true, subtree: true});
"""
_IS_IDLE = """() =>
  document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === "notRunning"
  && document.querySelector(".md-page") !== null
  && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
"""
_SEND_LATE = """milliseconds => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    const copy = message.slice();
    setTimeout(() => send.call(this, copy), milliseconds);
  };
}"""
# A page that has asked for a run looks idle until the server starts it, however long that takes.
_asking_for_a_run = WeakSet()
_runs_begun = WeakKeyDictionary()


@dataclass(frozen=True)
class Server:
    url: str
    home: Path
    port: int


@contextmanager
def serve(home, *arguments, host="127.0.0.1", port=0, **environment):
    """Run `memdash` with `home` as its data folder and working directory, and kill it afterwards.
    The port is a free one unless it is given."""
    with socket.create_server((host, port)) as probe:
        port = probe.getsockname()[1]
    address = ["--host", host, "--port", str(port)]
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "memdash", *arguments, "--no-browser", *address],
            cwd=home,
            env={**os.environ, "MEMDASH_HOME": str(home), **environment},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        url = f"http://{host}:{port}"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while url not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield Server(url, home, port)
    finally:
        process.kill()
        process.wait()


def launch(playwright, chromium, *flags):
    """A browser that reaches only loopback. Playwright's own blocking turns off the cache."""
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"
    return playwright.chromium.launch(
        executable_path=chromium, args=[only_loopback, "--no-proxy-server", *flags]
    )


class Visitor:
    """A browser profile of its own, which notes whatever a page must never do."""

    def __init__(self, browser, url, **context_options):
        self._problems = []
        options = {"viewport": {"width": 1280, "height": 720}, **context_options}
        self._context = browser.new_context(base_url=url, **options)
        self._context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self._elsewhere = re.compile(rf"https?://(?!{re.escape(urlsplit(url).netloc)}/)")
        self._context.on("request", self._check)
        self._context.expose_function("reportException", self._problems.append)
        self._context.add_init_script(_WATCH_FOR_EXCEPTIONS)
        self._context.on("dialog", self._dismiss)
        self._context.on("page", _follow_requests_to_run)
        self.page = self._context.new_page()

    def leave(self):
        """Close the profile, and return the problems seen."""
        self._context.close()
        return self._problems

    def _check(self, request):
        if self._elsewhere.match(request.url):
            self._problems.append(f"A request to another host: {request.url}")

    def _dismiss(self, dialog):
        self._problems.append(f"A script opened a dialog: {dialog.message}")
        dialog.dismiss()


def _follow_requests_to_run(page):
    def sent(frame):
        # An upload begins by asking where to send the file, and ends in a run.
        if BackMsg.FromString(frame).WhichOneof("type") in ("rerun_script", "file_urls_request"):
            _asking_for_a_run.add(page)

    def received(frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            _asking_for_a_run.discard(page)
            _runs_begun[page] = _runs_begun.get(page, 0) + 1
        elif message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            _asking_for_a_run.add(page)

    def opened(connection):
        connection.on("framesent", sent)
        connection.on("framereceived", received)

    page.on("websocket", opened)


def slow_connection(page, milliseconds):
    """Until the next load, whatever the page tells the server leaves this much later."""
    page.evaluate(_SEND_LATE, milliseconds)


def visit(page, path="/"):
    """Load a URL afresh, which starts a new session, and wait until the page is drawn."""
    page.goto(path)
    settle(page)


def settle(page):
    """Wait until the script has run and stays at rest, as it may rerun itself."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        page.wait_for_function(_IS_IDLE, polling=100)  # by frame, it would draw 60 a second
        had_started = page not in _asking_for_a_run
        page.wait_for_timeout(300)
        if had_started and page.evaluate(_IS_IDLE) and page not in _asking_for_a_run:
            return
    raise TimeoutError(f"{page.url} did not come to rest")


def menu_link(page, name):
    """The menu's link to a page, by its title or its name in the URL, with its group opened."""
    group, title = _menu_entry(name)
    if group:
        page.get_by_test_id("stTopNavSection").filter(has_text=group, visible=True).first.click()
    return page.locator('a[data-testid^="stTopNav"]').filter(has_text=title, visible=True).first


def navigate(page, name):
    """Go to a page through the menu, which keeps the session."""
    menu_link(page, name).click()
    wait_for_page(page, name)


def wait_for_page(page, name):
    page.locator(".md-page", has_text=_menu_entry(name)[1]).wait_for()
    settle(page)


def restart(running, server, pages):
    """Kill the server in the ExitStack `running`, start it again, and wait for the open pages."""
    runs = {page: _runs_begun[page] for page in pages}
    running.close()
    running.enter_context(serve(server.home, port=server.port))
    deadline = time.monotonic() + PATIENCE_SECONDS
    for page in pages:
        while _runs_begun[page] == runs[page]:
            assert time.monotonic() < deadline, "The page did not reconnect"
            page.wait_for_timeout(50)
        settle(page)


def _menu_entry(name):
    from app import NAVIGATION

    return next(
        (group, title)
        for group, pages in NAVIGATION.items()
        for file, title in pages.items()
        if name.lower() in (file, title.lower())
    )


def upload(page, document):
    visit(page, "/scenarios")
    add_file(page, document)


def add_file(page, document):
    file = {"name": "talk.json", "mimeType": "text/plain", "buffer": json.dumps(document).encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.locator(".md-finding", has_text="1 conversation:").wait_for()
    settle(page)


def finding(page):
    return page.locator(".md-finding").first.inner_text()
