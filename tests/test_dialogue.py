from memdash.core import Call, Turn
from memdash.dialogue import Dialogue
from tests.logs import calls, log, result, says, user


def dialogue_of(*turns):
    dialogue = Dialogue()
    for turn in log(*turns).turns:
        dialogue.add(turn)
    return dialogue


def both(first, second):
    return says("") | {"calls": (first, second)}


def test_a_result_finds_its_call_by_id_in_either_order():
    asked = both(Call("open", '"a"', "1"), Call("open", '"b"', "2"))
    dialogue = dialogue_of(user("Go."), asked, *(result("x") | {"call_id": n} for n in "21"))
    assert [dialogue.call_of[n][1].arguments for n in (3, 4)] == ['"b"', '"a"']


def test_without_ids_a_result_goes_by_name_and_then_by_order():
    asked = both(Call("first"), Call("lookup"))
    dialogue = dialogue_of(user("Go."), asked, result("x"), result("y"))
    assert [dialogue.call_of[n][1].name for n in (3, 4)] == ["lookup", "first"]
    assert dialogue.messages[3].turn.call_id == dialogue.messages[2].turn.calls[1].id


def test_an_id_that_is_used_again_names_the_latest_call():
    again = says("") | {"calls": (Call("open", id="same"),)}
    dialogue = dialogue_of(
        user("Go."), again, user("Stop."), again, result("x") | {"call_id": "same"}
    )
    assert dialogue.block(5) == [4, 5]


def test_the_thread_starts_at_the_last_reply_to_the_user():
    first = user("Go."), calls(), result("x"), says("Done.")
    assert dialogue_of(*first).thread == {2, 4}
    assert dialogue_of(*first, user("More."), calls(), result("y"), user("Wait.")).thread == {4, 6}


def test_the_task_is_the_newest_words_of_the_user_and_always_the_first():
    long = user("word " * 7_000)
    assert dialogue_of(user("First."), long, long, long, user("Last.")).task == {1, 3, 4, 5}


def test_turns_without_roles_get_them():
    dialogue = Dialogue(agents=["Bot"])
    turns = [Turn(1, "Ann", "Go."), Turn(2, "Bot", "", calls=(Call("find"),)), Turn(3, "find", "x")]
    turns.append(Turn(4, "Bot", "Done."))
    roles = [dialogue.add(turn).turn.role for turn in turns]
    assert roles == ["user", "assistant", "tool", "assistant"]
