import json
import random
from dataclasses import replace

import pytest

from memdash.conversation.edit import Question, edited
from memdash.conversation.needs import holds
from memdash.conversation.write import to_json
from memdash.core import Call
from memdash.importers.load import load_bytes
from memdash.questions.hindsight import hindsight_tests, with_hindsight
from tests.logs import calls, log, order_desk, result, says, user


def needs(earlier, reply, message="Go ahead.", **fields):
    talk = log(user("Hi."), calls(), result(earlier), says("OK."), user(message), reply, **fields)
    return [value for test in hindsight_tests(talk) for value in test.needs]


@pytest.mark.parametrize(
    ("earlier", "arguments", "expected"),
    [
        ({"order": "ORD-48213"}, {"order_id": "ORD-48213"}, "ORD-48213"),
        ({"born": "1984-03-02"}, {"dob": "1984-03-02"}, "1984-03-02"),
        ({"booking": "QZKRTW"}, {"booking_code": "QZKRTW"}, "QZKRTW"),
        (
            "Write to ana.ruiz@shop.example.",
            {"to": ["ana.ruiz@shop.example"]},
            "ana.ruiz@shop.example",
        ),
        ({"street": "14 Alder Row"}, {"to": {"line1": "14 Alder Row"}}, "14 Alder Row"),
        ("The total is $1,284.50.", {"amount": "1284.50"}, "1,284.50"),
        ({"price": 437}, {"expression": "(437 - 100) * 2"}, "437"),
        (
            "src/billing/ledger.py",
            {"path": "/srv/app/src/billing/ledger.py"},
            "src/billing/ledger.py",
        ),
        (
            "Saved C:\\temp\\new\\plan.txt",
            {"path": "C:\\temp\\new\\plan.txt"},
            "C:\\temp\\new\\plan.txt",
        ),
        ({"code": "x = 1\ndef apply_tax(n):"}, {"command": "grep -n apply_tax ."}, "apply_tax"),
        ({"lines": "first\nINV-2207"}, {"invoice": "INV-2207"}, "INV-2207"),
        ("tables: stock_moves, users", {"table": "stock_moves"}, "stock_moves"),
        ("listening on 10.2.7.31:5432", {"command": "ping 10.2.7.31"}, "10.2.7.31"),
    ],
)
def test_a_distinctive_value_from_an_earlier_turn_is_needed(earlier, arguments, expected):
    assert needs(earlier, calls(**arguments)) == [expected]


@pytest.mark.parametrize(
    ("earlier", "arguments"),
    [
        ({"status": "in_progress"}, {"status": "in_progress"}),
        ({"colour": "green"}, {"colour": "green"}),
        ({"amount": 500}, {"amount": 500}),
        ("347 lines", {"offset": 347}),
        ("README.md pyproject.toml", {"command": "cat README.md > /dev/null"}),
        ("text = path.read_text('utf-8')", {"code": "other.read_text('utf-8')"}),
        ("width: 120px; sha256", {"code": "height: 120px; sha256"}),
        ("src/main.ts vite.config.ts", {"command": "cat src/main.ts vite.config.ts"}),
        ("*.d.ts", {"pattern": "**/*.d.ts"}),
        ("commit abc1234 in my-notes.txt", {"text": "Say abc1234, my-notes.txt. " + "so " * 100}),
        ("ORD-48213", {"todos": [{"content": "Refund ORD-48213", "status": "pending"}]}),
        ({"order": "ORD-482130"}, {"order_id": "ORD-48213"}),
    ],
)
def test_what_an_agent_could_guess_or_never_saw_is_not(earlier, arguments):
    assert needs(earlier, calls(**arguments)) == []


@pytest.mark.parametrize(
    "at_hand",
    [
        {"message": "Refund ord-48213."},
        {"message": "See label_ORD-48213b."},
        {"system": "Orders look like ORD-48213."},
        {"tools": (json.dumps({"name": "act", "description": "Such as\nORD-48213"}),)},
    ],
)
def test_nor_is_what_the_request_already_shows(at_hand):
    assert needs("ORD-48213", calls(order_id="ORD-48213"), **at_hand) == []


def test_a_sum_that_the_agent_worked_out_is_not_needed():
    talk = log(user("Hi."), says("That makes $837."), user("Pay it."), calls(amount=837))
    assert hindsight_tests(talk) == ()


def test_nor_is_a_total_of_two_other_amounts():
    assert needs("$214, $623 and $837", calls(parts=[214, 623], total=837)) == ["214", "623"]


def test_a_long_text_gives_only_a_few_values():
    ids = " ".join(f"INV-{2207 + 11 * number}" for number in range(40))
    assert len(needs(ids, calls(text=f"See {ids}"))) == 4
    assert len(needs(ids, calls(ids=ids.split()))) == 40


def test_the_question_is_every_result_of_parallel_calls():
    both = says("") | {"calls": (Call("first"), Call("second"))}
    talk = log(
        user("I am customer CU-5518."),
        both,
        result("Parcel PX-90417"),
        result("Depot DP-3306"),
        calls(customer="CU-5518", parcel="PX-90417", depot="DP-3306"),
    )
    (test,) = hindsight_tests(talk)
    assert (test.number, test.messages, test.needs) == (5, (3, 4), ("CU-5518",))
    assert (test.text, test.stood_in) == ("Parcel PX-90417\nDepot DP-3306", (1,))


def test_who_gets_the_tests():
    desk = order_desk(2)
    asked = edited(desk, [Question("Which order?", 3, (3,))])
    chat = log(user("My code is ZX-4410."), says("Noted."), user("Which?"), says("ZX-4410."))
    counts = {
        setting: [len(each.hindsight) for each in with_hindsight([desk, asked, chat], setting)]
        for setting in (None, True, False)
    }
    assert counts == {None: [4, 4, 0], True: [4, 4, 1], False: [0, 0, 0]}


@pytest.mark.parametrize(("orders", "aside"), [(19, set()), (20, {"reply-value"})])
def test_replies_are_set_aside_once_there_are_enough_calls(orders, aside):
    (desk,) = with_hindsight([order_desk(orders)])
    assert {test.query_type for test in desk.hindsight if test.aside} == aside


def test_a_dropped_test_stays_dropped_through_an_edit_and_a_download():
    desk = edited(replace(order_desk(2), dropped_tests=(6,)), [Question("Which?", 3, (3,))])
    (again,) = load_bytes(to_json([desk]).encode(), "desk.json").scenarios
    (tested,) = with_hindsight([again], True)
    assert [test.number for test in tested.hindsight] == [9, 15, 17]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("It cost 12.50.", "12.50", True),
        ("It cost 12.50.", "50", False),
        ("It cost 12.50.", "12", False),
        ("use rate_limit_2", "rate_limit", False),
        ('"a\\nrate_limit"', "rate_limit", True),
        ('{"city": "Z\\u00fcrich"}', "Zürich", True),
        ("注文はA-1207です", "A-1207", True),
        ("anything", "", False),
    ],
)
def test_whole_words(text, value, expected):
    assert holds(text, value) is expected


def test_every_needed_value_stands_where_the_test_says_and_not_in_the_message():
    pieces = ["AB-1207", "x/y_z.py", "C:\\n\\t.py", "é-9981", "$1,204", "1204", "def ", "do_it_now"]
    pieces += ["\n", "\\n", " ", " ", " ", '"', ".", "a@b.example", "AAAAAAAAAAAAAAAAAAAAAAAAAa_"]
    chooser, made = random.Random(3), 0

    def text():
        return "".join(chooser.choices(pieces, k=chooser.randrange(1, 9)))

    for _ in range(150):
        makers = (user, says, result, lambda said: result([said]), lambda said: calls(id=said))
        talk = log(*(chooser.choice(makers)(text()) for _ in range(14)))
        for test in hindsight_tests(talk):
            made += 1
            for value, turn in zip(test.needs, test.stood_in, strict=True):
                assert turn < test.asked_at
                assert holds(talk.turn_by_number[turn].line, value)
                assert not holds(test.text, value)
    assert made > 50


FILE = (
    "    1→def total(items):\n    2→    tax = rate_for(region)\n    3→    return sum(items) + tax"
)
OLD = "    tax = rate_for(region)\n    return sum(items) + tax"


@pytest.mark.parametrize(
    "edit",
    [
        calls(old_string=OLD, new_string="    return everything_else(items)"),
        calls(
            patch="*** Begin\n@@\n" + OLD.replace("    ", "-    ") + "\n+    return others(items)"
        ),
    ],
)
def test_an_edit_needs_the_lines_that_it_quotes(edit):
    assert {"tax = rate_for(region)", "return sum(items) + tax"} <= set(needs(FILE, edit))


def test_new_text_that_repeats_an_old_line_by_chance_quotes_nothing():
    fresh = "\n".join(f"print(the {each} line of it)" for each in ("first", "next", "last"))
    assert not needs(FILE, calls(content=f"{fresh}\nreturn sum(items) + tax"))


def test_a_command_that_the_agent_runs_again_quotes_nothing():
    again = calls(command="run the whole suite quietly")
    assert not hindsight_tests(
        log(user("Hi."), again, result("red"), says("Hm."), user("So?"), again)
    )


@pytest.mark.parametrize(
    ("found", "needed"),
    [
        ({"id": "ORD-48213", "note": "short"}, '{"id": "ORD-48213", "note": "short"}'),
        (
            [{"id": "ORD-48213", "at": {"x": 1}}, {"pad": "x " * 3000}],
            '{"id": "ORD-48213", "at": {"x": 1}}',
        ),
        ("a " * 3000 + "ORD-48213" + " b" * 3000, "a " * 60 + "ORD-48213" + " b" * 60),
    ],
)
def test_a_source_is_a_short_result_whole_or_else_the_record_or_passage(found, needed):
    talk = log(user("Hi."), calls(), result(found), says("OK."), user("Go."), calls(id="ORD-48213"))
    ((turn, start, end),) = hindsight_tests(talk)[0].sources
    assert talk.turn_by_number[turn].text[start:end] == needed


def test_an_ids_own_record_is_a_source_even_if_a_later_result_mentions_it():
    own = calls(id="ORD-48213"), result({"id": "ORD-48213", "paid": "by card"})
    mention = calls("customer"), result({"orders": ["ORD-48213"]})
    asked = says("Well?"), user("Refund it."), calls("refund", id="ORD-48213")
    test = hindsight_tests(log(user("It is ORD-48213."), *own, *mention, *asked))[-1]
    assert [turn for turn, *_ in test.sources] == [3, 5]
