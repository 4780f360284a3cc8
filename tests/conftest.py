"""Fixtures for every test: private stored data, a real server, and a real browser."""

import os
import shutil
import sys
from importlib.util import find_spec

import pytest

from memdash.cli.main import main
from memdash.core import MemdashError
from memdash.memories import registry
from memdash.paths import app_folder
from tests.browser import Visitor, launch, serve

_OWN_SETTINGS = ("MEMDASH_PLUGINS", "MEMDASH_TOKENIZER", "MEMDASH_CACHE_MB")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI has everything, so nothing may skip. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Covers fixtures that outlive one test. The Hugging Face cache stays where it is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMDASH_HOME", str(tmp_path_factory.mktemp("home")))
        # A developer's own endpoint or plug-ins must never be reached by a test.
        for name in list(os.environ):
            if name.startswith(("MEMDASH_LLM_", "OPENAI_")) or name in _OWN_SETTINGS:
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def memdash_home(tmp_path_factory, monkeypatch):
    """An empty data folder for each test."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MEMDASH_HOME", str(home))
    return home


@pytest.fixture(autouse=True)
def _no_plugins_left_behind(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.fixture
def memdash(monkeypatch, capsys):
    """Runs a command in this process, and returns its exit code, stdout and stderr."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["memdash", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def embedder():
    if not find_spec("onnxruntime"):
        pytest.skip('needs the "embeddings" extra')
    from memdash.retrieval.embeddings import load_embedder

    try:
        return load_embedder()
    except MemdashError as error:
        pytest.skip(f"needs the embedding model: {error}")


@pytest.fixture
def app(monkeypatch):
    """The dashboard without a browser, on a page that replays nothing. Use `switch_page`."""
    from streamlit.testing.v1 import AppTest

    # As st.App does. Otherwise every run but the first would leave app.py out.
    manager = "streamlit.runtime.pages_manager.PagesManager"
    monkeypatch.setattr(f"{manager}.is_pages_directory_enabled", False)
    app = AppTest.from_file(str(app_folder() / "app.py"), default_timeout=120)
    return app.switch_page("pages/scenarios.py").run()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real `memdash` for all browser tests, with its `url` and its `home`."""
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        launched = launch(playwright, chromium, "--disable-gpu")  # an emulated one is slower
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser, server):
    """Opens a page as another visitor. Each is checked as `page` is."""
    visitors = []

    def open_page(url=server.url, **context_options):
        visitors.append(Visitor(browser, url, **context_options))
        return visitors[-1].page

    yield open_page
    problems = [problem for visitor in visitors for problem in visitor.leave()]
    assert not problems


@pytest.fixture
def page(new_page):
    """A Playwright page at 1280x720. The test fails if it asks another host for anything, opens
    a dialog or shows an exception."""
    return new_page()
