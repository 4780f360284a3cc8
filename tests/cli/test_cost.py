import json
from datetime import datetime, timedelta
from functools import partial

import pytest

from memdash.paths import app_folder

OUTAGE = str(app_folder() / "scenarios" / "db_outage.json")


@pytest.fixture
def cost(memdash):
    return partial(memdash, "cost")


@pytest.fixture
def rows(cost):
    def run(*arguments):
        code, printed, errors = cost(*arguments, "--json")
        assert code == 0, errors
        return {row["memory"]: row for row in json.loads(printed)["rows"]}

    return run


@pytest.fixture
def chat(tmp_path):
    """An unlabelled chat of 40 exchanges, two minutes apart."""
    turns = [
        {
            "speaker": ("user", "assistant")[number % 2],
            "text": f"Point {number}. " + "The shipment left the depot on time. " * 20,
            "at": (datetime(2026, 3, 2, 9) + timedelta(minutes=number)).isoformat(),
        }
        for number in range(80)
    ]
    path = tmp_path / "chat.json"
    path.write_text(json.dumps({"name": "chat", "turns": turns}))
    return path


def test_the_formula(cost):
    code, printed, _ = cost(*"--turns 20 --system 2000 --user 50 --assistant 150 --json".split())
    figures = json.loads(printed)
    assert (code, figures["input_tokens"], figures["processed_tokens"]) == (0, 79_000, 82_000)
    assert figures["cached_equivalent_tokens"] == 14_627.5
    assert "14,627.5" in cost()[1]


def test_the_formula_takes_a_models_multipliers(cost):
    figures = json.loads(cost("--model", "gpt-4o", "--json")[1])
    assert figures["cached_equivalent_tokens"] == 5_850 + 0.5 * 73_150


def test_a_bill_is_in_proportion_to_the_input_price(rows, chat):
    cheap, dear = (rows(chat, "--input-price", price) for price in (1, 3))
    assert list(cheap) == ["history", "rag", "graph"]
    for memory, row in cheap.items():
        assert row["cached_usd"] > 0
        assert dear[memory]["cached_usd"] == pytest.approx(3 * row["cached_usd"])
        assert dear[memory]["uncached_usd"] == pytest.approx(3 * row["uncached_usd"])


def test_the_lifetime_meets_the_real_gaps(rows, chat):
    def ratio(*flags):
        row = rows(chat, "--memory", "history", "--input-price", 3, *flags)["history"]
        return row["cached_usd"] / row["uncached_usd"]

    assert ratio("--ttl", 120) < 0.2
    assert ratio("--ttl", 119, "--min-cacheable", 0) == pytest.approx(1.25)
    assert ratio("--ttl", 119, "--gap", 5) < 0.2
    assert ratio("--min-cacheable", 10**6) == 1


def test_history_is_the_baseline_even_when_it_is_not_shown(rows, chat):
    shown = rows(chat, "--memory", "window")
    assert list(shown) == ["window"]
    assert shown["window"]["break_even_turn"] > 1


def test_two_processes_give_the_bills_of_one(rows):
    flags = (OUTAGE, "--memory", "window,compaction", "--upkeep")
    assert rows(*flags, "--jobs", 2) == rows(*flags)


def test_a_plug_in_is_billed(rows, chat):
    name = "memdash.memories.history:HistoryMemory"
    billed = rows(chat, "--memory", f"history,{name}", "--budget", 10**5)
    assert billed[name]["cached_usd"] == pytest.approx(billed["history"]["cached_usd"])


def test_the_tables_say_what_was_assumed(cost):
    flags = "--memory history,rag --score --agents Pell,Sentra --price-date 2026-12-01"
    code, printed, _ = cost(OUTAGE, *flags.split(), "--context-limit", 1000)
    assert code == 0
    for expected in ("A right answer", "Agents: Sentra, Pell", "2026-12-01", "outgrows", "KV"):
        assert expected in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--turns", 0], '"turns" is 0'),
        (["--ttl", 60], "--ttl needs a conversation"),
        ([OUTAGE, "--turns", 5], "--turns is for the calculator"),
        ([OUTAGE, "--model", "no-such-model"], "no prices for the model"),
        ([OUTAGE, "--input-price", "nan"], '"input-price" is nan'),
        ([OUTAGE, "--agents", "Nobody"], "Choose agents from: Sentra"),
        ([OUTAGE, "--kv-shape", "32,8"], "such as 32,8,128,2"),
        (["absent.json"], "absent.json"),
    ],
)
def test_bad_input_exits_2_with_the_fix(cost, arguments, message):
    code, printed, errors = cost(*arguments, "--json")
    assert (code, printed) == (2, "")
    assert message in errors
