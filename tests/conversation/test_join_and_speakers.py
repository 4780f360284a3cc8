from dataclasses import replace

from memdash.conversation.join import joined
from memdash.conversation.parse import parse_scenario
from memdash.conversation.speakers import without_speakers
from memdash.importers.load import load_bytes


def log(name, minutes):
    turns = [
        {"speaker": "Agent", "text": "", "calls": [{"name": name}], "usage": {"plain": 9}},
        {"speaker": name, "text": "ok", "role": "tool"},
        {"speaker": "Agent", "text": f"Ran {name}.", "role": "assistant"},
    ]
    dated = [turn | {"at": f"2026-03-02T10:0{m}"} for turn, m in zip(turns, minutes, strict=True)]
    return parse_scenario({"name": name, "turns": dated, "tools": [{"name": name}]})


def test_joined_logs_keep_each_call_with_its_result_and_lose_their_usage():
    whole = joined([log("a", (1, 3, 5)), replace(log("b", (2, 4, 6)), dropped_tests=(3,))], "all")
    assert "".join(turn.session for turn in whole.turns) == "aaabbb"
    assert (len(whole.tools), whole.dropped_tests) == (2, (6,))
    assert not any(turn.usage for turn in whole.turns)


def test_what_is_no_speaker_joins_the_turn_before():
    (chat,) = load_bytes(b"A: one\nB: two\nC: three\nD: four\nB (query): Which?", "c").scenarios
    corrected = without_speakers(chat, ["D"])
    assert [(entry.number, entry.line) for entry in corrected.entries] == [
        (1, "A: one"),
        (2, "B: two"),
        (3, "C: three\nD: four"),
        (4, "B (query): Which?"),
    ]
