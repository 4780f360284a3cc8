"""A seeded random walk through the dashboard, beside a plain model of the visitor's choices.

For a long one: MEMDASH_WALK_STEPS=300 MEMDASH_WALK_SEED=2 pytest tests/ui/test_walk.py -s
"""

import os
import random
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from memdash.conversation.bundled import bundled_scenarios
from memdash.replay.spec import Spec
from memdash.store.runs import save_run
from memdash.sweep.compare import run_benchmark
from tests.browser import navigate, restart, serve, settle, visit, wait_for_page

SEED, STEPS = (int(os.environ.get(f"MEMDASH_WALK_{n}", d)) for n, d in (("SEED", 1), ("STEPS", 0)))
PAGES = ("overview", "queries", "cost", "memo", "scaling")
TALKS = ("data_pipeline", "db_outage")
SAVED_TERMS = {"volume": "777"}
# By its name in the link: the label, what the field shows when unset, whose it is, and its pages.
FIELDS = {
    "budget": ("Budget (tokens a question)", "256", "sidebar", (*PAGES, "runs")),
    "volume": ("Sessions a month", "10000", "terms", ("cost", "memo")),
    "gap": ("Gap between requests (s)", "", "terms", ("cost", "memo")),
    "max_cost": ("Maximum cost (USD a month)", "", "terms", ("memo",)),
    "search": ("Search", "", "page", ("queries",)),
}
SWITCHES = {"no_text": ("Leave the text out", "memo"), "log": ("Log scale", "scaling")}


@dataclass
class View:
    page: str = "overview"
    sidebar: dict = field(default_factory=dict)
    terms: dict = field(default_factory=dict)
    run_terms: dict | None = None  # while the saved run is open
    no_text: bool = False
    pages: dict = field(default_factory=lambda: {name: {} for name in (*PAGES, "runs")})

    @property
    def is_open(self):
        return self.run_terms is not None

    def link(self):
        shared = {"run": "1", **self.run_terms} if self.is_open else self.sidebar | self.terms
        return shared | self.pages[self.page] | ({"no_text": "true"} if self.no_text else {})


@dataclass
class Tab:
    browser: object
    view: View
    behind: list = field(default_factory=list)
    ahead: list = field(default_factory=list)


class Walk:
    """Each step does one thing in the browser, and the same to the model."""

    def __init__(self, page, restart_server):
        self.chance, self.restart_server = random.Random(SEED), restart_server
        self.latest = View()  # what a new tab starts from
        self.tabs = [Tab(page, View("cost", {"conversations": TALKS[0], "memories": "window"}))]
        visit(page, f"/cost?conversations={TALKS[0]}&memories=window")

    page = property(lambda self: self.tabs[0].browser)
    view = property(lambda self: self.tabs[0].view)

    def check(self):
        view, address = self.view, urlsplit(self.page.url)
        expected = view.link()
        assert (address.path.strip("/") or "overview") == view.page
        linked = {name: v for name, (v,) in parse_qs(address.query).items()}
        assert linked == expected | {"rest": "default"}
        for name in self._fields():
            label, unset, _, _ = FIELDS[name]
            assert self._box(label).input_value() == expected.get(name, unset), name
        for name, (label, page) in SWITCHES.items():
            if page == view.page:
                assert self.page.get_by_label(label).first.is_checked() == (name in expected)
        sidebar = self.page.get_by_test_id("stSidebar").inner_text()
        assert ("Back to my settings" in sidebar) == view.is_open
        assert view.is_open or view.sidebar.get("conversations", "Bundled chats") in sidebar
        if view.page == "overview":
            billed = f"The bill is for {int(expected.get('volume', 10_000)):,} such"
            assert billed in self.page.get_by_test_id("stMain").inner_text()

    def edit(self):
        if box := self._type():
            box.press("Enter")

    def edit_and_leave_at_once(self):
        self._type()
        self.change_page()
        if self.chance.random() < 0.7:
            self.back()

    def switch(self):
        name = self.chance.choice(list(SWITCHES))
        label, page = SWITCHES[name]
        self._go(page)
        self.page.get_by_text(label, exact=True).click()
        if name == "no_text":
            self.view.no_text = self.latest.no_text = not self.view.no_text
        elif not self.view.pages[page].pop(name, None):
            self.view.pages[page][name] = "true"

    def select(self):
        self.close_run()
        name = next(each for each in TALKS if each != self.view.sidebar.get("conversations"))
        box = self.page.get_by_role("combobox", name="Conversations", exact=True)
        box.fill(name)
        self.page.get_by_role("option", name=name, exact=True).click()
        self.page.keyboard.press("Escape")
        settle(self.page)
        if before := self.view.sidebar.get("conversations"):
            self.page.get_by_role("button", name=f"Remove {before}").click()
        self.view.sidebar["conversations"] = self.latest.sidebar["conversations"] = name

    def change_page(self):
        self._go(self.chance.choice([name for name in PAGES if name != self.view.page]))

    def back(self):
        if not self.tabs[0].behind:
            self.change_page()
        self._travel(self.tabs[0].behind, self.tabs[0].ahead, "back")

    def forward(self):
        if self.tabs[0].ahead:
            self._travel(self.tabs[0].ahead, self.tabs[0].behind, "forward")

    def reload(self):
        self.page.reload()

    def reopen_run(self):
        self._go("runs")
        self.page.get_by_role("button", name="Reopen").first.click()
        self._leave_for("overview")
        wait_for_page(self.page, "overview")
        if not self.view.is_open:
            self.view.run_terms, self.latest.run_terms = dict(SAVED_TERMS), dict(SAVED_TERMS)

    def close_run(self):
        if self.view.is_open:
            self.page.get_by_role("button", name="Back to my settings").click()
            self.view.run_terms = self.latest.run_terms = None
            settle(self.page)

    def second_tab(self):
        """On the first one's link or, once that would not mean all the chats, on a bare address."""
        view, address = deepcopy(self.latest), self.page.url
        if view.sidebar and self.chance.random() < 0.5:
            view.page, address = "queries", "/queries"
        else:
            sent = deepcopy(self.view)
            view.page, view.run_terms = sent.page, sent.run_terms
            view.pages[sent.page], view.no_text = sent.pages[sent.page], view.no_text | sent.no_text
            if not sent.is_open:
                view.sidebar, view.terms = sent.sidebar, sent.terms
        for tab in self.tabs[1:]:
            tab.browser.close()
        self.tabs = [Tab(self.page.context.new_page(), view), self.tabs[0]]
        self.page.goto(address)

    def other_tab(self):
        self.tabs.reverse()
        self.page.bring_to_front()

    def restart(self):
        self.restart_server([tab.browser for tab in self.tabs])

    def _fields(self):
        return [
            name
            for name, (_, _, whose, pages) in FIELDS.items()
            if self.view.page in pages and not (self.view.is_open and whose == "sidebar")
        ]

    def _box(self, label):
        return self.page.locator(f'input[aria-label="{label}"]')

    def _type(self):
        if not self._fields():
            return None
        name, view = self.chance.choice(self._fields()), self.view
        label, _, whose, _ = FIELDS[name]
        offered = ("48", "64", "96") if name == "budget" else map(str, range(30, 99))
        text = self.chance.choice([each for each in offered if each != view.link().get(name)])
        self._box(label).fill(text)
        if whose == "terms" and not view.is_open:
            view.terms[name] = self.latest.terms[name] = text
        else:
            held = {"sidebar": view.sidebar, "terms": view.run_terms, "page": view.pages[view.page]}
            held[whose][name] = text
        return self._box(label)

    def _go(self, page):
        if page != self.view.page:
            navigate(self.page, page)
            self._leave_for(page)

    def _leave_for(self, page):
        self.tabs[0].behind.append(deepcopy(self.view))
        self.tabs[0].ahead.clear()
        self.view.page = page

    def _travel(self, source, trail, direction):
        """The page returns as it was left, but no price changes and no text is let back in."""
        view, left = self.view, source.pop()
        trail.append(deepcopy(view))
        view.page, view.pages[left.page] = left.page, left.pages[left.page]
        view.no_text |= left.no_text
        if not (view.is_open and left.is_open):
            view.run_terms = left.run_terms
        if not left.is_open:
            view.sidebar = left.sidebar
        self.page.evaluate(f"history.{direction}()")
        wait_for_page(self.page, left.page)


def test_the_page_and_its_link_follow_the_visitors_choices(new_page, memdash_home):
    talks = [each for each in bundled_scenarios() if each.name == TALKS[1]]
    save_run(run_benchmark(talks, Spec(("history", "window"))), "Saved", SAVED_TERMS)
    deck = ["edit", "edit", "edit_and_leave_at_once", "switch", "change_page", "back", "reload"]
    deck += ["reopen_run", "close_run", "second_tab", "other_tab", "restart"]
    if STEPS:
        deck += ["edit", "edit", "edit_and_leave_at_once", "back", "back", "forward", "select"]
    with ExitStack() as running:
        server = running.enter_context(serve(memdash_home))
        walk = Walk(new_page(server.url), lambda pages: restart(running, server, pages))
        taken = []
        while len(taken) < (STEPS or len(deck)):  # by the deck, so that a short walk has each
            for step in walk.chance.sample(deck, len(deck)):
                taken.append(step)
                print(len(taken), step, "from", walk.page.url)
                getattr(walk, step)()
                settle(walk.page)
                walk.check()
