"""Claude Code's and Codex's logs, in the forms that their versions have written."""

import json

import pytest

from memdash.core import MemdashError
from memdash.importers.load import load_files


def load(*files):
    contents = ["\n".join(map(json.dumps, lines)).encode() for lines in files]
    return load_files([(f"{number}.jsonl", data) for number, data in enumerate(contents)])


def texts(imported):
    return [[turn.body for turn in scenario.turns] for scenario in imported.scenarios]


def outputs(imported):
    """The output tokens that each conversation records, which tell its requests apart."""
    return [[t.usage.output for t in each.turns if t.usage] for each in imported.scenarios]


def typed(uuid, parent, content, **more):
    line = {"type": "user", "uuid": uuid, "parentUuid": parent, "sessionId": "s"}
    return line | {"message": {"role": "user", "content": content}} | more


def reply(uuid, parent, text, output, model="m", **more):
    usage = {"input_tokens": 5, "output_tokens": output}
    message = {"id": f"msg_{uuid}", "model": model, "content": text, "usage": usage}
    at = f"2026-05-06T11:00:{output:02}Z"
    return typed(uuid, parent, "", type="assistant", message=message, timestamp=at, **more)


START = [typed("a", None, "Hi"), reply("b", "a", "Hello.", 1)]
ONWARD = [typed("c", "b", "More"), reply("d", "c", "Done.", 2)]
SUMMARY = {"type": "summary", "summary": "A title", "leafUuid": "b"}


def test_a_resumed_session_is_one_conversation_in_any_order_of_files():
    for files in ([START, START + ONWARD], [START + ONWARD, START, START]):
        imported = load(*files)
        assert texts(imported) == [["Hi", "Hello.", "More", "Done."]]
        assert outputs(imported) == [[1, 2]]


def test_a_fork_is_its_own_conversation_and_records_only_its_own_requests():
    imported = load(START + ONWARD, [*START, typed("e", "b", "Else"), reply("f", "e", "Fine.", 3)])
    assert texts(imported)[1] == ["Hi", "Hello.", "Else", "Fine."]
    assert outputs(imported) == [[1, 2], [3]]


@pytest.mark.parametrize("naming", [{}, {"agentId": "x1"}])
def test_sub_agents_in_the_main_file_are_conversations_of_their_own(naming):
    side = {"isSidechain": True} | naming
    task = [typed("x", None, "Search", **side), reply("y", "x", "Found.", 7, **side)]
    imported = load(START + task + ONWARD)
    assert texts(imported) == [["Hi", "Hello.", "More", "Done."], ["Search", "Found."]]
    assert "sub-agent" in imported.scenarios[1].name


def test_a_local_command_that_hangs_off_the_first_notice_is_no_rewind():
    notice = typed("n", None, "Caveat: local commands follow.", isMeta=True)
    command = typed("z", "n", "<command-name>/status</command-name>")
    assert texts(load([notice, START[0] | {"parentUuid": "n"}, START[1], command])) == [
        ["Hi", "Hello."]
    ]


def test_a_link_to_a_line_that_was_never_written_loses_nothing():
    broken = [*START, ONWARD[0] | {"parentUuid": "lost"}, ONWARD[1]]
    assert outputs(load(broken)) == [[1, 2]]


def test_an_answered_command_and_a_queued_prompt_are_turns_and_an_error_is_not():
    queued = {"type": "queued_command", "prompt": "Tests too"}
    log = [
        typed("a", None, "<command-name>/review</command-name><command-args>42</command-args>"),
        reply("e", "a", "API Error: 529", 0, model="<synthetic>"),
        reply("b", "e", "Reviewing.", 1),
        {"type": "attachment", "uuid": "q", "parentUuid": "b", "attachment": queued},
        reply("d", "q", [{"type": "thinking", "thinking": "Hm."}], 2),
    ]
    imported = load(log)
    assert texts(imported) == [["/review 42", "Reviewing.", "Tests too", ""]]
    assert outputs(imported) == [[1, 2]]


def test_a_summary_that_opens_a_log_is_its_system_prompt():
    opening = typed("b", None, "Earlier: a release.", isCompactSummary=True)
    (scenario,) = load([opening, *ONWARD]).scenarios
    assert (scenario.system, len(scenario.turns)) == ("Earlier: a release.", 2)


def test_files_of_summaries_are_no_error_in_a_folder():
    imported = load([SUMMARY], [SUMMARY] * 2, [SUMMARY] * 40 + START)
    assert (texts(imported), imported.receipt.warnings) == ([["Hi", "Hello."]], ())
    assert dict(imported.receipt.left_out)["files that hold no conversation"] == 2
    with pytest.raises(MemdashError, match="only summaries"):
        load([SUMMARY])


def line(kind, **payload):
    return {"timestamp": "2026-06-02T10:00:00Z", "type": kind, "payload": payload}


def message(role, text):
    content = [{"type": "input_text", "text": text}]
    return line("response_item", type="message", role=role, content=content)


def call(name):
    return line("response_item", type="function_call", name=name, call_id=name, arguments="{}")


def result(name):
    return line("response_item", type="function_call_output", call_id=name, output="ok")


def tokens(number):
    """The count of the session's nth request, which wrote n tokens."""
    last = {"input_tokens": 10, "output_tokens": number}
    total = {"input_tokens": 10 * number, "output_tokens": sum(range(number + 1))}
    info = {"total_token_usage": total, "last_token_usage": last}
    return line("event_msg", type="token_count", info=info)


META = line("session_meta", id="one", timestamp="2026-06-02T10:00:00Z")
ASKED = [META, message("user", "Go")]
ANSWERED = [*ASKED, message("assistant", "Done."), tokens(1)]
AGAIN = [message("user", "Again"), message("assistant", "Fine."), tokens(2)]


@pytest.mark.parametrize(
    "steps",
    [
        [
            call("a"),
            call("b"),
            tokens(1),
            result("a"),
            result("b"),
            call("c"),
            tokens(2),
            result("c"),
        ],
        [
            call("a"),
            call("b"),
            result("a"),
            result("b"),
            tokens(1),
            call("c"),
            result("c"),
            tokens(2),
        ],
        [
            tokens(1),
            call("a"),
            result("a"),
            call("b"),
            result("b"),
            tokens(2),
            call("c"),
            result("c"),
        ],
    ],
    ids=["after the reply", "after the results", "before the reply"],
)
def test_codex_gives_each_reply_its_count_wherever_that_stands(steps):
    imported = load(ASKED + steps)
    assert texts(imported) == [
        ["Go", "[call: a {}] [call: b {}]", "ok", "ok", "[call: c {}]", "ok"]
    ]
    assert outputs(imported) == [[1, 2]]


def test_codex_pays_for_what_was_rolled_back():
    imported = load([*ANSWERED, *AGAIN, line("event_msg", type="thread_rolled_back", num_turns=1)])
    assert texts(imported) == [["Go", "Done."]]
    assert [usage.output for _, usage in imported.scenarios[0].side_requests] == [2]


def test_codex_pays_for_a_compaction_whose_summary_is_no_turn():
    summary = [message("assistant", "So far: done."), tokens(2)]
    imported = load([*ANSWERED, *summary, line("compacted", message="A summary:\nSo far: done.")])
    assert texts(imported) == [["Go", "Done."]]
    assert [usage.output for _, usage in imported.scenarios[0].side_requests] == [2]


def test_a_codex_fork_does_not_record_its_parents_requests_again():
    fork = line("session_meta", id="two", forked_from_id="one", timestamp="2026-06-02T11:00:00Z")
    assert outputs(load([fork, *ANSWERED, *AGAIN], ANSWERED)) == [[1], [2]]
    unrelated = line("session_meta", id="three", timestamp="2026-06-02T11:00:00Z")
    assert outputs(load(ANSWERED, [unrelated, *ANSWERED[1:]])) == [[1], [1]]


def test_codex_instructions_are_the_system_prompt():
    meta = line("session_meta", id="one", base_instructions={"text": "Be brief."})
    rules = message("user", "# AGENTS.md instructions for /srv\nUse make.")
    (scenario,) = load([meta, rules, *ANSWERED[1:]]).scenarios
    assert scenario.system == "Be brief.\n\n# AGENTS.md instructions for /srv\nUse make."
    assert len(scenario.turns) == 2
