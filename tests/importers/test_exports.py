"""Other tools' exports. The files in exports/ are invented; EXPECTED.json says what each hides."""

import gzip
import io
import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from memdash.conversation.write import to_json
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path

EXPORTS = Path(__file__).parent / "exports"
EXPECTED = json.loads((EXPORTS / "EXPECTED.json").read_bytes())["files"]
READABLE = [name for name, expected in EXPECTED.items() if expected["turns"]]


def sample(name):
    return json.loads((EXPORTS / name).read_bytes())


def load(value):
    return load_bytes(json.dumps(value).encode(), "log.json")


def lines(imported):
    return [[turn.line for turn in scenario.turns] for scenario in imported.scenarios]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("name", READABLE)
def test_an_export_gives_the_expected_turns_whatever_it_is_called(name):
    expected = EXPECTED[name]
    imported = load_bytes((EXPORTS / name).read_bytes(), "upload.dat")
    spoken = [
        [t.text for t in each.turns if t.role != "tool" and t.text] for each in imported.scenarios
    ]
    assert list(map(len, spoken)) == [n for n in expected["turns_per_conversation"] if n]
    assert imported.receipt.turns == expected["turns"]
    assert imported.receipt.tool_results == expected["tool_results"]
    text = "\n".join(map("\n".join, spoken))
    assert [each for each in expected["must_contain"] if each not in text] == []
    assert [each for each in expected["must_not_contain"] if each in text] == []


@pytest.mark.parametrize("name", READABLE)
def test_a_converted_export_loads_again_unchanged(name):
    scenarios = load_path(EXPORTS / name).scenarios
    again = load_bytes(to_json(scenarios).encode(), "again.json")
    assert (again.scenarios, again.receipt.warnings) == (scenarios, ())


def test_spans_without_content_say_why():
    with pytest.raises(MemdashError, match="content was not captured"):
        load_path(EXPORTS / "otel_no_content.json")


def test_a_cut_off_line_is_reported_by_number():
    receipt = load_path(EXPORTS / "openai_one_message_per_line_truncated.jsonl").receipt
    assert "line 3" in receipt.warnings[0]


def test_the_receipt_counts_what_was_left_out():
    receipt = load_path(EXPORTS / "chatgpt_conversations.json").receipt
    assert receipt.format == "ChatGPT export"
    assert dict(receipt.left_out) == {
        "messages on edited or regenerated branches": 3,
        "hidden context messages": 2,
        "reasoning blocks": 1,
        "images, audio and files": 1,
        "conversations with no turns": 1,
    }


def test_one_broken_conversation_does_not_sink_the_file():
    export = sample("chatgpt_conversations.json")
    export[0]["mapping"]["root"]["parent"] = "a2"
    imported = load([17, *export])
    assert lines(imported) == [["User: Larkspur is owned by Team Sedge.", "Assistant: Understood."]]
    assert "item 1" in imported.receipt.warnings[0]
    assert '"Quillfish queue"' in imported.receipt.warnings[1]
    assert "loop" in imported.receipt.warnings[1]


def test_a_download_that_stopped_keeps_its_whole_conversations():
    text = json.dumps(sample("chatgpt_conversations.json")[:2])
    imported = load_bytes(text[:-40].encode(), "conversations.json")
    assert [scenario.name for scenario in imported.scenarios] == ["Quillfish queue"]
    assert "not valid JSON from here on" in imported.receipt.warnings[0]


def test_locomo_repairs_evidence_and_does_not_score_what_dangles():
    imported = load_path(EXPORTS / "locomo.json")
    (scenario,) = imported.scenarios
    assert [(q.query_type, q.required_fact_ids, q.ground_truth) for q in scenario.queries] == [
        ("multi-hop", ("D1:1", "D10:1"), "Vellmoor, Askerby"),
        ("temporal", ("D2:1",), "2024"),
        ("open-domain", (), "Likely yes; she owns a kayak"),
        ("single-hop", (), "orange"),
        ("unanswerable", (), None),
    ]
    assert scenario.turns[3].text == "Here it is. [photo: an orange kayak on a jetty]"
    assert (scenario.turns[4].at, scenario.turns[4].session) == (datetime(2025, 6, 9, 0, 10), "10")
    assert "2 questions with empty evidence" in imported.receipt.warnings[1]


def test_longmemeval_is_in_date_order_and_leaks_no_ids():
    answerable, abstention = load_path(EXPORTS / "longmemeval.json").scenarios
    first, last = (answerable.turn_by_number[label.turn] for label in answerable.labels)
    assert (first.text, last.text) == ("I keep two beehives.", "I keep five beehives now.")
    assert (first.at, first.session) == (datetime(2025, 4, 2, 19, 30), "1")
    assert answerable.queries[0].ground_truth == "5"
    assert abstention.queries[0].unanswerable


def test_autogen_0_2_takes_roles_from_names():
    (scenario,) = load_path(EXPORTS / "autogen_v02_chat_result.json").scenarios
    assert [turn.role for turn in scenario.turns] == ["user", "assistant", "tool", "assistant"]


def test_responses_items_and_loose_messages_by_thread():
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": "Port?"}]},
        {"type": "function_call", "call_id": "1", "name": "port_of", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "1", "output": "7310"},
    ]
    assert lines(load({"input": items})) == [
        ["User: Port?", "Assistant: [call: port_of {}]", "port_of: 7310"]
    ]
    loose = [{"role": "user", "content": text, "thread_id": text[0]} for text in ("a1", "b1", "a2")]
    assert lines(load(loose)) == [["User: a1", "User: a2"], ["User: b1"]]


def test_langgraph_keeps_trimmed_messages_and_drops_abandoned_forks():
    def snapshot(checkpoint, parent, *texts):
        return {
            "values": {"messages": [{"type": "human", "content": t, "id": t} for t in texts]},
            "config": {"configurable": {"thread_id": "t", "checkpoint_id": checkpoint}},
            "parent_config": {"configurable": {"checkpoint_id": parent}},
            "created_at": f"2026-03-0{checkpoint}",
        }

    history = [snapshot("3", "1", "b", "c"), snapshot("2", "1", "a", "b", "fork")]
    assert lines(load([*history, snapshot("1", None, "a", "b")])) == [
        ["User: a", "User: b", "User: c"]
    ]


def test_spans_of_an_agent_with_a_sliding_window_merge():
    def span(second, *texts):
        messages = json.dumps([{"role": "user", "content": text} for text in texts])
        start = f"2026-03-02T10:00:0{second}Z"
        return {
            "context": {},
            "start_time": start,
            "attributes": {"gen_ai.input.messages": messages},
        }

    spans = [span(1, "a", "b"), span(3, "c", "b", "d"), span(2, "b", "c", "b")]
    assert lines(load(spans)) == [[f"User: {text}" for text in "abcbd"]]


def test_a_zip_may_mix_formats_and_hold_a_bad_file():
    files = {"a/chat.txt": "Ana: Hi.", "b.csv": "speaker,text\nBo,Yo.", "bad.json": '{"turns": ['}
    imported = load_bytes(zipped(files), "all.zip")
    assert lines(imported) == [["Ana: Hi."], ["Bo: Yo."]]
    assert '"bad.json"' in imported.receipt.warnings[0]


def test_attachments_beside_an_export_are_not_conversations():
    export = (EXPORTS / "claude_ai_conversations.json").read_bytes()
    imported = load_bytes(zipped({"x/conversations.json": export, "x/n.txt": "Ana: Hi."}), "e.zip")
    assert imported.receipt.format == "Claude.ai export"


def test_gzip_and_progress():
    shares = []
    data = gzip.compress((EXPORTS / "sharegpt.json").read_bytes())
    assert load_bytes(data, "s.json.gz", lambda done, _: shares.append(done)).receipt.turns == 5
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert len(set(shares)) > 2
