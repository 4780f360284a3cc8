"""`AgentMemory.messages`: real SDKs against a strict server, and histories of every shape."""

import copy
import random
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from memdash import AgentMemory, Filter, MemdashError
from memdash.library.live import conversation
from tests import loops
from tests.loops import CLAUDE, GPT, OLDER_CLAUDE, OLDER_GPT, arrived, scored, scripted_log
from tests.provider import (
    SYSTEM,
    check_anthropic,
    check_chat,
    marks_in,
    said,
    serve_provider,
)

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


@pytest.fixture
def server():
    with serve_provider() as running:
        yield running


def run(server, api, model, messages):
    client = loops.client_for(server, model)

    def send(history):
        before = copy.deepcopy(history)
        sent = messages(history)
        assert history == before
        if api == "anthropic":
            return client.messages.create(model=model, max_tokens=9, system=SYSTEM, messages=sent)
        if api == "responses":
            return client.responses.create(model=model, input=sent)
        return client.chat.completions.create(model=model, messages=sent)

    return loops.sdk_loop(api, send)


def requests_of(log):
    return [log[:at] for at, message in enumerate(log) if message["role"] == "assistant"]


def test_the_server_refuses_what_providers_refuse():
    def cleared(history):
        first = history[2:3] and history[2]["content"][0] | {"content": "Gone."}
        return [*history[:2], {"role": "user", "content": [first]}, *history[3:]][: len(history)]

    for api, model, messages, problem in [
        ("chat", GPT, lambda h: h[:2] + h[3:], "follows no call"),
        ("responses", GPT, lambda h: h[:2] + h[3:], "lacks its reasoning"),
        ("anthropic", CLAUDE, lambda h: cleared(h) if len(h) > 3 else h, "bound elsewhere"),
    ]:
        with serve_provider() as server, pytest.raises(Exception, match=problem):
            run(server, api, model, messages)


@pytest.mark.parametrize("memory", ["working-set", "window", "compaction", "window+ranked"])
@pytest.mark.parametrize(
    ("api", "model", "named"),
    [("chat", OLDER_GPT, False), ("responses", GPT, True), ("anthropic", CLAUDE, False)],
)
def test_what_arrives_is_what_was_scored(server, api, model, named, memory):
    run(
        server, api, model, AgentMemory(memory, budget=500, model=model if named else None).messages
    )
    assert arrived(server) == scored(memory, 500) != scored("history", None)


@pytest.mark.parametrize("memory", ["clearing", "ranked"])
def test_a_new_memory_for_every_request_sends_no_stale_thinking(server, memory):
    run(server, "anthropic", CLAUDE, lambda h: AgentMemory(memory, budget=500).messages(h))
    assert arrived(server) == scored(memory, 500)


def test_an_older_claude_gets_all_its_thinking_back(server):
    memory = AgentMemory("working-set", budget=500, model=OLDER_CLAUDE)
    run(server, "anthropic", OLDER_CLAUDE, memory.messages)
    assert str(server.bodies[-1]).count("signature") == 11 and "Cleared" in str(server.bodies[-1])


def test_thinking_after_the_callers_own_edit_is_left_out(server):
    memory = AgentMemory("history")
    history = run(server, "anthropic", CLAUDE, memory.messages)[:-1]
    assert str(memory.messages(history)).count("signature") == 11
    history[4]["content"][0]["content"] = "Redacted."
    assert str(memory.messages(history)).count("signature") == 2


def test_breakpoints_let_each_request_read_what_the_last_one_wrote(server):
    memory = AgentMemory("clearing", budget=790, model=CLAUDE, cache_seconds=3600)
    run(server, "anthropic", CLAUDE, memory.messages)
    written, reads = set(), []
    for body in server.bodies:
        messages = body["messages"]
        ends = [at for at, each in enumerate(messages, 1) if marks_in(each)]
        assert ends[-1] == len(messages) and str(body).count("'ttl': '1h'") == len(ends) <= 3
        prefixes = {str(said({"messages": messages[:end]})): end for end in ends}
        reads.append(max((prefixes[each] for each in written & prefixes.keys()), default=0))
        written |= prefixes.keys()
    # It clears at the sixth request, and later again. By then the first edit's place is marked.
    assert reads[:5] == [0, 1, 3, 5, 7] and reads.count(0) == 2


@pytest.mark.parametrize(("caching", "marked"), [("all", 2), ("system", 1), ("off", 0)])
def test_caching_says_which_breakpoints_are_set(caching, marked):
    memory = AgentMemory("history", model=GPT, caching=caching)
    assert len(marks_in(memory.messages(scripted_log()[:4]))) == marked


def anthropic_history(steps=6):
    history = [{"role": "user", "content": [IMAGE, {"type": "text", "text": "Fix what you see."}]}]
    for step in range(steps):
        ids = (f"a{step}", f"b{step}")
        calls = [{"type": "tool_use", "id": id, "name": "see", "input": {"at": id}} for id in ids]
        content = [{"type": "text", "text": f"Screen {step} is fine. " * 30}, IMAGE]
        results = [
            {"type": "tool_result", "tool_use_id": id, "is_error": True, "content": content}
            for id in reversed(ids)
        ]
        said_too = [{"type": "text", "text": f"And mind step {step}."}] * (step % 2)
        history += [{"role": "assistant", "content": calls}]
        history += [{"role": "user", "content": [*results, *said_too]}]
    return [*history, {"role": "user", "content": [IMAGE]}]


@pytest.mark.parametrize("memory", ["clearing", "window", "ranked"])
def test_what_is_kept_is_untouched_and_an_image_alone_is_kept(memory):
    history = anthropic_history()
    sent = AgentMemory(memory, budget=500, caching="off").messages(history)
    check_anthropic({"messages": sent}, is_bound=True)
    assert sent[0] is history[0] and sent[-1] is history[-1]
    blocks = [
        b for message in sent if isinstance(message["content"], list) for b in message["content"]
    ]
    results = [block for block in blocks if block["type"] == "tool_result"]
    assert all(block["is_error"] for block in results)
    assert memory != "clearing" or {type(block["content"]) for block in results} == {str, list}
    assert sum("mind step" in block.get("text", "") for block in blocks) == 3


def test_the_callers_own_breakpoints_count_towards_the_limit():
    history, memory = anthropic_history(), AgentMemory("clearing", budget=500)
    for message in history[1:5:2]:
        message["content"][-1]["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
    for end in range(5, len(history), 2):
        assert str(memory.messages(history[:end])).count("'1h'") == 3


def test_system_messages_stay_where_they_are():
    log = scripted_log()[:-1]
    log.insert(4, reminder := {"role": "developer", "content": "Count twice."})
    sent = AgentMemory("compaction", budget=300).messages(log)
    check_chat(sent)
    assert sent[0] is log[0] and sent.count(reminder) == 1 and len(sent) < len(log)


@pytest.mark.parametrize("name", ["working-set", "clearing", "ranked"])
def test_after_any_rewind_or_change_it_sends_what_a_new_memory_would(name):
    chance, log = random.Random(7), scripted_log()
    memory = AgentMemory(name, budget=450)
    for attempt in range(40):
        history = chance.choice(requests_of(log))
        if attempt % 3 == 0:
            chance.choice(history)["content"] += " Changed in place."
        elif attempt % 3 == 1 and (calls := [c for m in history for c in m.get("tool_calls", ())]):
            chance.choice(calls)["function"]["arguments"] = f'{{"crate": "CR-{attempt:0900}"}}'
        history = copy.deepcopy(history) if attempt % 5 == 0 else history
        assert memory.messages(history) == AgentMemory(name, budget=450).messages(history)
        assert memory.messages(history) == memory.messages(history)


def test_a_history_that_was_refused_leaves_nothing_behind():
    memory, history = AgentMemory("history"), scripted_log()[:4]
    memory.messages(history)
    with pytest.raises(MemdashError):
        memory.messages([*history[:2], "oops"])
    assert memory.messages(history[:2]) == history[:2]


def test_a_working_set_clears_when_the_cache_has_expired(monkeypatch):
    def cleared_after(pause):
        memory, start = AgentMemory("working-set", budget=1500), datetime(2026, 5, 1)
        monkeypatch.setattr(conversation, "_now", lambda: start)
        memory.messages(requests_of(scripted_log())[5])
        monkeypatch.setattr(conversation, "_now", lambda: start + timedelta(seconds=pause))
        return "Cleared" in str(memory.messages(requests_of(scripted_log())[6]))

    assert (cleared_after(299), cleared_after(301)) == (False, True)


def test_a_memory_that_fails_sends_everything_with_a_warning():
    class Broken:
        observe = contents = staticmethod(lambda *_: ())

        def recall(self, question):
            raise OSError("the store is down")

    log = scripted_log()[:-1]
    with pytest.warns(UserWarning, match="the store is down"):
        assert AgentMemory(Broken, budget=300).messages(log) == log


@pytest.mark.parametrize(
    ("use", "problem"),
    [
        (lambda: AgentMemory("clearing").messages("Hello"), "list of messages"),
        (lambda: AgentMemory("clearing").messages([{"role": "user"}, "Hi"]), "Message 2"),
        (lambda: AgentMemory("clearing").messages([{"content": "Hi"}]), "Message 1"),
        (lambda: AgentMemory("clearing", caching=True), "Choose from"),
        (lambda: AgentMemory("clearing", cache_seconds="1h"), "0 or more"),
        (lambda: AgentMemory(Filter(list)), "its own code"),
    ],
)
def test_a_wrong_use_names_its_fix(use, problem):
    with pytest.raises(MemdashError, match=problem):
        use()


def test_an_agent_imports_nothing_heavy():
    script = (
        "import sys, memdash\n"
        "memdash.AgentMemory('working-set').messages([{'role': 'user', 'content': 'Hi'}])\n"
        "print({'numpy', 'pandas', 'pydantic', 'networkx', 'streamlit'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
