"""A workspace on a real file: what it keeps, merges, undoes, refuses and deletes."""

import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.edit import Question, as_written, edited
from memdash.conversation.model import Scenario
from memdash.core import Call, MemdashError, Turn, Usage
from memdash.store.outline import assembled, outline_of
from memdash.store.workspace import Workspace
from memdash.store.workspace_file import workspaces_path


def talk(name="talk", turns=8):
    texts = (f"Shelf {n} of {name} holds part {n * 7}." for n in range(1, turns + 1))
    return Scenario(name, tuple(Turn(n, "Ann", text) for n, text in enumerate(texts, 1)))


def noise(name, size):
    """A conversation that takes a little more than `size` bytes, compressed."""
    return Scenario(name, (Turn(1, "Ann", random.Random(name).randbytes(size).hex()),))


def tab(secret="ann"):
    return Workspace(workspaces_path(), secret)


def add(workspace, *scenarios):
    for scenario in scenarios:
        workspace.add(scenario, scenario.digest)
    return workspace


def ask(workspace, text, evidence, after=None):
    """Add a test to "talk". `evidence` and `after` count turns alone."""
    old = workspace.conversations()["talk"]
    numbers = [turn.number for turn in old.turns]
    place = numbers[after - 1] if after else len(old.entries)
    new = edited(old, [Question(text, place, (numbers[evidence - 1],))])
    assert workspace.edit(old, new, old)


def drop(workspace, text):
    old = workspace.conversations()["talk"]
    number = next(query.number for query in old.queries if query.text == text)
    assert workspace.edit(old, edited(old, changed={number: None}), old)


def asked():
    """Each test of "talk" in the file, with the shelf that its evidence is about."""
    scenario = tab().conversations()["talk"]
    return sorted(
        (query.text, int(scenario.turn_by_number[turn].text.split()[1]))
        for query in scenario.queries
        for turn in as_written(query, scenario).evidence
    )


def sql(statement):
    with closing(sqlite3.connect(workspaces_path())) as connection, connection:
        return connection.execute(statement).fetchall()


def test_every_bundled_conversation_is_put_together_as_it_was():
    for scenario in bundled_scenarios():
        assert assembled(outline_of(scenario, ""), scenario.turns) == scenario


def test_a_new_tab_finds_everything_and_another_browser_nothing():
    reply = Turn(
        2,
        "Agent",
        "Half an emoji: \ud83d",
        datetime(2026, 3, 2, 10, 4),
        calls=(Call("find", '{"id": 7}'),),
        usage=Usage(read=9),
    )
    log = Scenario("log \ud83d", (Turn(1, "Ann", "\0"), reply), tools=("{}",), dropped_tests=(2,))
    log = edited(log, [Question("Which?", 1, (1,), "a | b")])
    first = add(tab(), log, *bundled_scenarios()[:2])
    first.shelve("unpicked", [talk("a"), talk("b")])
    first.set_value("draft", '"Hello"')
    second, stranger = tab(), tab("bob")
    assert list(second.conversations().values()) == [log, *bundled_scenarios()[:2]]
    assert second.shelf("unpicked") == (talk("a"), talk("b"))
    assert second.value("draft") == '"Hello"'
    assert not (stranger.conversations() or stranger.shelf("unpicked") or stranger.value("draft"))


def test_the_file_is_private_and_holds_no_secret():
    add(tab("open-sesame"), talk())
    assert b"open-sesame" not in workspaces_path().read_bytes()
    assert workspaces_path().stat().st_mode & 0o077 == 0


def test_a_label_rewrites_no_turns_and_an_equal_value_nothing():
    workspace = add(tab(), talk())
    sql("CREATE TRIGGER kept BEFORE INSERT ON turns BEGIN SELECT RAISE(FAIL, 'rewritten'); END")
    ask(workspace, "Which?", 2, after=3)
    workspace.set_value("draft", "1")
    before = workspaces_path().read_bytes()
    workspace.set_value("draft", "1")
    assert not workspace.refresh()
    assert workspaces_path().read_bytes() == before


@pytest.mark.parametrize("seed", range(8))
def test_two_tabs_that_never_catch_up_lose_none_of_each_others_tests(seed):
    chance = random.Random(seed)
    add(tab(), talk())
    tabs, wanted = (tab(), tab()), {}
    for number in range(10):
        workspace = chance.choice(tabs)
        seen = [query.text for query in workspace.conversations()["talk"].queries]
        if seen and chance.random() < 0.3:
            drop(workspace, text := chance.choice(seen))
            wanted.pop(text, None)
        else:
            wanted[f"Q{number}?"] = evidence = chance.randint(1, 8)
            ask(workspace, f"Q{number}?", evidence, chance.randint(evidence, 8))
    assert asked() == sorted(wanted.items())


def test_the_same_test_from_two_tabs_counts_once():
    left, right = add(tab(), talk()), tab()
    for workspace in (left, right):
        ask(workspace, "Which?", 2)
    assert asked() == [("Which?", 2)]


def test_corrections_and_dropped_tests_of_two_tabs_add_up():
    left, right = add(tab(), talk()), tab()
    ask(left, "Which?", 1, after=1)
    old = left.conversations()["talk"]
    left.edit(old, replace(old, aliases=(("a", "A"),)), old)
    right.edit(talk(), replace(talk(), aliases=(("b", "B"),), dropped_tests=(4,)), talk())
    kept = tab().conversations()["talk"]
    assert (dict(kept.aliases), kept.dropped_tests) == ({"a": "A", "b": "B"}, (5,))


def test_two_tabs_add_to_a_shared_list():
    left, right = tab(), tab()
    for workspace, text in ((left, "1"), (right, "2")):
        workspace.set_value("shared/receipts", f"[{text}]")
    assert left.refresh()
    assert left.value("shared/receipts") == "[2,1]"


def test_a_tab_cannot_remove_work_that_it_has_not_seen():
    left, right = add(tab(), talk()), tab()
    ask(right, "Which?", 2)
    with pytest.raises(MemdashError, match="has changed since"):
        left.remove("talk")
    assert left.refresh()
    left.remove("talk")
    assert not tab().conversations()


def test_a_join_is_undone_from_a_new_tab_and_only_once():
    workspace = add(tab(), talk("a"), talk("b"), talk("c"))
    with workspace.transaction("Joined") as join:
        workspace.remove("a")
        workspace.remove("b")
        add(workspace, talk("joined"))
    later = tab()
    assert [step.done for step in later.steps()] == ["Joined"]
    for _ in range(2):
        later.undo(join.step)
        assert list(later.conversations().values()) == [talk("a"), talk("b"), talk("c")]
    assert sql("SELECT count(*) FROM turns") == [(3,)]


def test_undo_keeps_what_was_done_since():
    workspace = add(tab(), talk())
    with workspace.transaction("Accepted") as accept:
        ask(workspace, "First?", 1, after=2)
        workspace.set_value("draft", "1")
    ask(tab(), "Second?", 5)
    workspace.set_value("draft", "2")
    workspace.undo(accept.step)
    assert (asked(), workspace.value("draft")) == ([("Second?", 5)], "2")


def test_at_the_limit_nothing_changes_until_room_is_made(monkeypatch):
    monkeypatch.setenv("MEMDASH_WORKSPACE_MB", "1")
    workspace = add(tab(), noise("old", 600_000))
    with pytest.raises(MemdashError, match="its limit is 1 MB"), workspace.transaction():
        add(workspace, talk(), noise("new", 600_000))
    assert list(workspace.conversations()) == list(tab().conversations()) == ["old"]
    with workspace.transaction("Removed"):
        workspace.remove("old")
    assert list(add(workspace, noise("new", 600_000)).conversations()) == ["new"]


def test_many_browsers_cannot_fill_the_disk(monkeypatch):
    monkeypatch.setenv("MEMDASH_WORKSPACE_MB", "1")
    large = noise("large", 800_000)
    with pytest.raises(MemdashError, match="10 MB in all"):
        [add(tab(str(number)), large) for number in range(13)]
    assert tab("0").conversations()


def test_deleting_leaves_no_trace_and_spares_other_browsers():
    workspace = add(tab(), noise("quince", 50_000))
    add(tab("bob"), talk())
    ((stored,),) = sql("SELECT data FROM turns ORDER BY length(data) DESC LIMIT 1")
    with workspace.transaction("Removed quince"):
        workspace.remove("quince")
        workspace.set_value("draft", '"quince"')
    traces = (b"quince", stored[100:140])
    assert all(trace in workspaces_path().read_bytes() for trace in traces)
    workspace.delete()
    left = b"".join(file.read_bytes() for file in workspaces_path().parent.iterdir())
    assert not any(trace in left for trace in traces)
    assert not (workspace.steps() or workspace.value("draft"))
    assert tab("bob").conversations()


def test_an_unused_workspace_is_emptied_and_its_owner_told_once():
    add(tab(), talk())
    sql("UPDATE workspaces SET used_on = date('now', '-89 days')")
    assert tab().conversations()
    assert sql("SELECT used_on = date('now') FROM workspaces") == [(1,)]
    sql("UPDATE workspaces SET used_on = '2020-01-02'")
    tab("bob")
    assert sql("SELECT count(*) FROM turns") == [(0,)]
    assert [tab().expired_after for _ in range(2)] == [date(2020, 1, 2), None]


def test_a_damaged_record_is_a_message():
    add(tab(), talk())
    sql("UPDATE turns SET data = x'00'")
    with pytest.raises(MemdashError, match="is damaged"):
        tab()


WRITER = """
from tests.store.test_workspace import add, noise, tab
workspace = tab()
for number in range(1000):
    with workspace.transaction():
        add(workspace, noise(f"{number}a", 2_000_000), noise(f"{number}b", 2_000_000))
    print(number, flush=True)
"""


def test_a_writer_killed_in_mid_write_leaves_each_action_whole_or_absent():
    journal = workspaces_path().with_suffix(".sqlite-journal")
    with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        while not journal.exists() and writer.poll() is None:
            time.sleep(0.001)
        writer.kill()
        confirmed = 1 + len(writer.stdout.readlines())
    kept = tab().conversations()
    assert len(kept) in (2 * confirmed, 2 * confirmed + 2)
    assert all(scenario == noise(name, 2_000_000) for name, scenario in kept.items())
