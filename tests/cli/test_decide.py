import json

import pytest

import memdash as library


def order_log(number):
    """The agent looks an order up, reads a long manual, and then needs the order's id."""

    def call(name, **arguments):
        calls = [{"name": name, "arguments": arguments}]
        return {"speaker": "Assistant", "role": "assistant", "text": "", "calls": calls}

    order = f"ORD-{7000 + number}"
    turns = [
        {"speaker": "User", "role": "user", "text": "Please cancel my last order."},
        call("last_order"),
        {"speaker": "last_order", "role": "tool", "text": f"The order to cancel is {order}."},
        call("manual"),
        {"speaker": "manual", "role": "tool", "text": "Be polite to everyone. " * 60},
        {"speaker": "Assistant", "role": "assistant", "text": "Shall I go ahead?"},
        {"speaker": "User", "role": "user", "text": "Yes, cancel the order."},
        call("cancel", order=order),
    ]
    return {"name": f"log {number}", "turns": turns}


LOGS = [order_log(number) for number in range(40)]
FLAGS = ("--memory", "window,bm25", "--budget", "40,80")


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs.json").write_text(json.dumps(LOGS))
    return tmp_path / "logs.json"


def test_the_command_and_the_library_give_one_decision(memdash, logs):
    code, out, err = memdash("decide", logs, *FLAGS, "--json")
    document = json.loads(out)
    assert (code, document["verdict"], document["choice"]["memory"]) == (0, "use", "bm25")
    assert document["choice"] in document["points"]
    assert document["choice"]["interval"][0] >= 0.9
    history = document["points"][0]
    assert (history["memory"], history["budget"], history["accuracy"]) == ("history", None, 1)
    assert "Budgets: " in err
    found = library.decide(LOGS, memories="window,bm25", budgets=[40, 80])
    assert found.choice == document["choice"]
    assert len(found.points) == 5 and found.figure.data
    assert found.under(max_cost=0).verdict == "none_meets"
    assert found.under(min_accuracy=0.95).verdict == "not_enough_tests"


def test_the_library_takes_a_single_budget():
    found = library.decide(LOGS, memories="window", budgets=40)
    assert found.points["budget"].dropna().tolist() == [40]


def test_it_prints_the_sentence_the_losses_and_the_caveat(memdash, logs):
    _, out, err = memdash("decide", logs, *FLAGS)
    assert out.startswith("Use BM25 at ") and "with 100% of steps kept, in 40 conversations" in out
    assert 'AgentMemory("bm25", budget=' in out
    assert "not sufficient" in err


def test_without_tests_there_is_no_choice(memdash, logs):
    document = json.loads(memdash("decide", logs, *FLAGS, "--no-hindsight", "--json")[1])
    assert (document["verdict"], document["choice"]) == ("not_enough_tests", None)
    assert document["more_tests"] >= 16


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--budget", "12,000"), "Give whole numbers"),
        (("--budget", "0"), "The budget is 0"),
        (("--min-accuracy", "answered=50", *FLAGS), "No question is scored"),
        (("--memory", "nope"), "no memory called"),
        (("--jobs", "0"), "Use 1 or more"),
    ],
)
def test_bad_flags_get_a_message(memdash, logs, flags, message):
    code, _, err = memdash("decide", logs, *flags)
    assert (code, message in err) == (2, True)
