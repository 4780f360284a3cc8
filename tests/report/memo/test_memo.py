import html
import json
import re
import shlex
import shutil

import pytest

from memdash.paths import app_folder
from tests.browser import HOSTILE, HOSTILE_TALK

OUTAGE = app_folder() / "scenarios" / "db_outage.json"
# Every place in a file where a user's words can stand has one that starts with "zq".
SECRETS = {
    "name": "zqname",
    "description": "zqdescription",
    "system": "zqsystem",
    "aliases": {"zqsaid": "Zqbilling"},
    "turns": [
        {"speaker": "Zqann", "text": "Zqbilling uses Zqredis.", "session": "zqday"},
        {"speaker": "Zqbob", "text": "Zqbilling now uses Zqkafka.", "fact_id": "zqfact"},
        {"speaker": "Zqann", "text": "Zqfine.", "thought": "zqthought"},
        {
            "speaker": "Zqann",
            "text": "Zqwhat?",
            "query_type": "zqtype",
            "required_fact_ids": ["zqfact"],
            "ground_truth": "Zqkafka",
        },
    ],
}


@pytest.fixture
def report(memdash, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*arguments):
        code, _, err = memdash("report", *arguments, "--output", "memo.html")
        assert code == 0, err
        return tmp_path / "memo.html"

    return write


@pytest.fixture
def offline(browser):
    """Opens a file with no network, and fails if it asks for anything or has an error."""
    context, problems = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert not problems


def saved_as(name, document, folder):
    (folder / name).write_text(json.dumps(document))
    return name


def test_it_draws_and_prints_with_the_network_blocked(report, offline):
    page = offline(report(OUTAGE, "--min-accuracy", 30, "--memory", "window,graph"))
    assert page.locator("h1").inner_text()
    assert re.search(r"direct \(\d+\)\s.*100%", page.locator("#details").inner_text())
    assert page.locator("#chart-tradeoff .main-svg").count()
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 6


def test_hostile_text_stays_text(report, offline, tmp_path):
    page = offline(
        report(saved_as("talk.json", HOSTILE_TALK, tmp_path), "--budget", 8, "--memory", "window")
    )
    assert HOSTILE in page.locator(".miss").first.inner_text()
    assert not page.locator('[src="/planted"], [href="/planted"]').count()


def test_the_text_can_be_left_out(report, tmp_path):
    arguments = [saved_as("zqfile.json", SECRETS, tmp_path), "--agents", "Zqbob"]
    arguments += ["--alias", "zqflag=Zqbilling", "--min-accuracy", 0, "--memory", "window,graph"]
    secrets = re.findall(r"zq[a-z]+", f"{SECRETS} {arguments}".lower())

    def leaked(path):
        text = path.read_text("utf-8").lower()
        return {secret for secret in secrets if secret in text}

    assert {"zqname", "zqbilling", "zqtype", "zqfile"} <= leaked(report(*arguments))
    assert not leaked(report(*arguments, "--no-text"))


def test_no_value_of_a_log_and_no_warning_of_its_import_gets_out(report, tmp_path):
    call = {"name": "zqtool", "arguments": {"id": "ZQID-4471"}}
    usage = {"plain": 900, "output": 9}
    turns = [
        {"speaker": "User", "role": "user", "text": "Refund ZQID-4471, zqplease."},
        {"speaker": "Bot", "role": "assistant", "text": "Zqsure? " * 30, "usage": usage},
        {"speaker": "User", "role": "user", "text": "Zqyes."},
        {"speaker": "Bot", "role": "assistant", "text": "", "calls": [call], "model": "zqmodel"},
    ]
    (tmp_path / "zqfolder").mkdir()
    saved_as("zqlog.json", turns, tmp_path / "zqfolder")
    (tmp_path / "zqfolder" / "zqbroken.json").write_text('{"zqkey": [')
    arguments = ["zqfolder", "--memory", "window", "--budget", "8,16", "--min-accuracy", 0]
    secrets = set(re.findall(r"zq[a-z]{3,}|zqid-4471", f"{turns} zqlog zqbroken zqfolder".lower()))

    def leaked(*flags):
        memo = report(*arguments, *flags).read_text("utf-8")
        assert "What was read" in memo and "not sufficient" in memo and "Recorded " in memo
        return {secret for secret in secrets if secret in memo.lower()}

    assert {"zqid-4471", "zqtool", "zqbroken", "zqfolder"} <= leaked()
    assert not leaked("--no-text")


def test_the_lines_to_adopt_name_the_logs_model_only_with_the_text(report, tmp_path):
    turns = [{"speaker": "User", "role": "user", "text": "Refund ZQID-4471."}]
    call = {"name": "look", "arguments": {"id": "ZQID-4471"}}
    for _ in range(8):
        turns.append({"speaker": "Bot", "role": "assistant", "text": "", "calls": [call]})
        turns[-1]["model"] = "zqmodel"
        turns.append({"speaker": "look", "role": "tool", "text": "Nothing new. " * 300})
    arguments = [saved_as("log.json", turns, tmp_path), "--memory", "clearing", "--budget", 900]
    arguments += ["--min-accuracy", 0, "--input-price", 3, "--output-price", 9]
    assert "model=&#34;zqmodel&#34;" in report(*arguments).read_text("utf-8")
    without = report(*arguments, "--no-text").read_text("utf-8")
    assert "model=YOUR_MODEL" in without and "zqmodel" not in without


class Moody:
    def contents(self):
        return []

    def observe(self, turn):
        pass

    def recall(self, question):
        if question.startswith("Zqwhat"):
            raise RuntimeError("Zqbroke")
        return []


@pytest.mark.parametrize("budgets", ["99", "99,300"])
def test_it_warns_once_of_a_plug_in_that_failed_on_a_question(report, tmp_path, budgets):
    arguments = [saved_as("talk.json", SECRETS, tmp_path), "--budget", budgets]
    arguments += ["--memory", f"window,{__name__}:Moody"]
    memo = report(*arguments).read_text("utf-8")
    assert memo.count("failed on 1 question") == 1 and "Zqbroke" in memo
    without = report(*arguments, "--no-text").read_text("utf-8")
    assert "failed on 1 question" in without and "Zqbroke" not in without


def test_with_a_budget_and_memories_it_compares_just_those(memdash, tmp_path):
    flags = ["--budget", 99, "--memory", "bm25,window", "--output", tmp_path / "memo.html"]
    out = memdash("report", OUTAGE, *flags)[1]
    assert "2 set-ups" in out
    assert "Full history" not in out
    assert "<th>Answered</th>" in (tmp_path / "memo.html").read_text("utf-8")


@pytest.mark.parametrize("budgets", ["99", "99,300"])
def test_its_command_writes_it_again_from_the_file_that_it_names(
    report, memdash, tmp_path, budgets
):
    talk = shutil.copy(OUTAGE, tmp_path / "our talk.json")
    flags = ["--budget", budgets, "--volume", 77, "--max-cost", 5.5, "--memory", "bm25,window"]
    first = report(talk, *flags).read_text("utf-8")
    assert re.search('id="content-hash">[0-9a-f]{64}<', first)
    assert str(tmp_path) not in first
    command = html.unescape(re.sub("</?span>", "", re.search('id="command">(.*)</pre>', first)[1]))
    (tmp_path / "memo.html").unlink()
    assert memdash(*shlex.split(command)[1:])[0] == 0
    second = (tmp_path / "memo.html").read_text("utf-8")
    assert second.splitlines() == first.splitlines()


def test_without_labels_it_bills_only_what_was_said(report, memdash, tmp_path):
    turns = [{"speaker": f"Agent {n % 2}", "text": f"Shelf {n} holds bolts."} for n in range(40)]
    name = saved_as("log.json", turns, tmp_path)
    bill = json.loads(memdash("cost", name, "--memory", "history", "--json")[1])["rows"][0]
    memo = report(name, "--memory", "history").read_text("utf-8")
    assert "No recommendation yet" in memo
    assert f"${bill['monthly_usd']:,.0f} a month" in memo and "10,000 sessions a month" in memo
    assert f"uncached</td><td>${bill['uncached_usd'] * 10_000:,.0f}</td>" in memo


def test_it_never_overwrites_its_input(memdash, tmp_path):
    talk = shutil.copy(OUTAGE, tmp_path / "talk.json")
    assert memdash("report", talk, "--output", talk)[0] == 2
    assert talk.read_bytes() == OUTAGE.read_bytes()


@pytest.mark.parametrize("flags", [(), ("--no-text",)])
def test_it_says_when_the_budget_decides(report, tmp_path, flags):
    turns = [
        {"speaker": "Bot", "text": f"The port is 6432. {'More advice. ' * 90}", "fact_id": "f"},
        *({"speaker": name, "text": "Fine. " * 200} for name in ("User", "Bot") * 4),
        {"speaker": "User", "text": "Which port?", "required_fact_ids": ["f"]},
    ]
    arguments = [saved_as("long.json", turns, tmp_path), "--memory", "bm25", *flags]
    assert "Try a budget of 512" in report(*arguments, "--budget", 256).read_text("utf-8")
    assert "Try a budget" not in report(*arguments, "--budget", 1024).read_text("utf-8")


@pytest.mark.parametrize(("name", "shown"), [("acme.json", "input-1"), ("memo-input.json",) * 2])
def test_without_text_its_command_names_only_the_dashboards_download(report, tmp_path, name, shown):
    file = saved_as(name, HOSTILE_TALK, tmp_path)
    html = report(file, "--no-text", "--budget", 8, "--memory", "window").read_text()
    assert f"<span>report</span> <span>{shown}</span>" in html
