"""One request against a server that fails in each way."""

import json
import socket
import threading
from contextlib import suppress
from datetime import date

import pytest
from diskcache import Cache
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memdash.core import ItemError, MemdashError
from memdash.llm import client
from memdash.llm.endpoint import Endpoint
from memdash.llm.meter import Meter
from memdash.llm.model import LiveModel
from memdash.llm.roles import ModelReader
from tests.llm.fake import INPUT_TOKENS, KEY, completion, failure, sensible, serve_fake


def read(endpoint, meter=None, line="Ana: Billing is with Team Sedge."):
    return ModelReader(LiveModel(endpoint), meter or Meter()).read("Who has billing?", [line], [])


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503])
def test_passing_failures_are_retried(fake, status):
    fake.script(failure(status), failure(status))
    assert read(fake.endpoint()) == "Team Sedge"
    assert len(fake.bodies) == 3


def test_a_timeout_is_retried(fake):
    retried = threading.Event()

    def slow_at_first(body):
        if len(fake.bodies) == 1:
            retried.wait(30)
        retried.set()
        return sensible(body)

    fake.respond = slow_at_first
    assert read(fake.endpoint(timeout=0.5)) == "Team Sedge"
    assert len(fake.bodies) >= 2


def test_retries_end(fake):
    fake.respond = lambda body: failure(503, "Overloaded.")
    with pytest.raises(ItemError, match=r"reader model answered 503 \(Overloaded"):
        read(fake.endpoint())
    assert len(fake.bodies) == 1 + client.RETRIES


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (completion(None, refusal="I cannot help."), r"refused \(I cannot help"),
        (completion("", "content_filter"), "refused"),
        (completion('{"answer": ["Team', "length"), "cut off"),
        (completion("Team Sedge, I think."), "malformed"),
        (completion(None), "malformed"),
        (completion({"answer": {"team": 1}}), r"malformed reply \(answer"),
        (completion({"reply": []}), r"malformed reply \(answer"),
        ((200, b"<html>Welcome</html>"), "not a chat completion"),
        ((200, b"\xff\xfe"), "not a chat completion"),
        ((200, {"choices": []}), "not a chat completion"),
        (failure(400, "The prompt is too long."), "too long"),
    ],
)
def test_an_unusable_reply_fails_its_item_and_is_asked_for_again_next_time(fake, response, message):
    fake.script(response)
    with pytest.raises(ItemError, match=message):
        read(fake.endpoint())
    assert len(fake.bodies) == 1
    assert read(fake.endpoint()) == "Team Sedge"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["answer", "choices", "message", "content", "error"]), inner
        )
    ),
    max_leaves=6,
)


def test_any_response_gives_an_answer_or_an_item_error(fake):
    model = LiveModel(fake.endpoint())
    responses = st.tuples(st.sampled_from([200, 400]), JSON | st.binary()) | JSON.map(
        lambda value: completion(json.dumps(value))
    )

    @settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(responses)
    def check(response):
        fake.script(response)
        with suppress(ItemError):
            answer = ModelReader(model, Meter()).read(f"{len(fake.bodies)}?", ["line"], [])
            assert answer is None or isinstance(answer, str | tuple)

    check()


def test_an_unusable_reply_still_counts_its_tokens(fake):
    fake.script(completion("{", "length"))
    with pytest.raises(ItemError):
        read(fake.endpoint(), meter := Meter())
    assert meter.input_tokens == INPUT_TOKENS


@pytest.mark.parametrize(
    "text", ['```json\n{"answer": ["7"]}\n```', '{"answer": [7], "note": "sure"}']
)
def test_harmless_departures_from_the_schema_are_accepted(fake, text):
    fake.script(completion(text))
    assert read(fake.endpoint()) == "7"


def test_missing_usage_is_estimated(fake):
    fake.script((200, {"choices": [{"message": {"content": '{"answer": []}'}}]}))
    assert read(fake.endpoint(), meter := Meter()) is None
    assert meter.input_tokens > 50 and meter.output_tokens == 4


def test_parameters_that_a_server_rejects_are_dropped(fake):
    def fussy(body):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in body:
                return failure(400, f"Unsupported parameter: '{name}'.")
        return completion({"answer": ["Team Sedge"]})

    fake.respond = fussy
    assert read(fake.endpoint(max_tokens=99)) == "Team Sedge"
    assert fake.bodies[-1]["max_completion_tokens"] == 99


def test_half_a_surrogate_pair_can_be_sent(fake):
    assert read(fake.endpoint(), line="Ana: \ud83d It is Team Sedge.") == "Team Sedge"


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_key_that_the_server_echoes_is_hidden(fake, status):
    fake.respond = lambda body: failure(status, f"Incorrect API key: {KEY}")
    with pytest.raises(MemdashError, match=r"Incorrect API key: \[key\]") as caught:
        read(fake.endpoint())
    assert isinstance(caught.value, ItemError) == (status == 500)
    assert caught.value.__context__ is None


def test_a_redirect_is_not_followed(fake):
    with serve_fake() as other:
        fake.script((307, {}, {"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(MemdashError, match="redirects"):
            read(fake.endpoint())
        assert not other.bodies


def test_a_server_that_is_not_running_is_named(fake, monkeypatch):
    monkeypatch.setattr(client, "RETRIES", 0)
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(MemdashError, match=f"Nothing answers at {host}"):
            read(Endpoint(f"http://{host}/v1", "tiny"))


def test_an_endpoint_without_a_key_does_not_borrow_one(fake, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    read(Endpoint(fake.url, "tiny"))
    assert fake.keys == ["none"]


def test_replies_are_cached_by_server_and_model(fake):
    read(fake.endpoint())
    read(Endpoint(fake.url, "tiny", "another-key"))
    assert len(fake.bodies) == 1
    read(Endpoint(fake.url, "large"))
    assert len(fake.bodies) == 2
    with serve_fake() as other:
        read(other.endpoint())
        assert len(other.bodies) == 1


@pytest.mark.parametrize("damage", [b"", b'{"text": "{"}', b"\xff", b"[1]"])
def test_a_damaged_cache_entry_is_fetched_again(fake, memdash_home, damage):
    read(fake.endpoint())
    with Cache(memdash_home / "replies") as replies:
        (key,) = replies
        replies[key] = damage
    assert read(fake.endpoint()) == "Team Sedge"
    assert len(fake.bodies) == 2


@pytest.mark.parametrize(
    ("response", "fix"),
    [
        (failure(403, "Region not supported."), "may use this model"),
        ((429, {"error": {"message": "Quota.", "code": "insufficient_quota"}}), "credit"),
        ((400, [{"error": {"message": "API key not valid. Pass a valid one."}}]), "LLM_KEY"),
    ],
)
def test_a_hopeless_error_stops_every_later_call(fake, response, fix):
    fake.respond, model = lambda body: response, LiveModel(fake.endpoint())
    for question in ("First?", "Second?"):
        with pytest.raises(MemdashError, match=fix) as caught:
            ModelReader(model, Meter()).read(question, ["line"])
        assert not isinstance(caught.value, ItemError)
    assert not any("Second?" in str(body) for body in fake.bodies)


def test_a_prompt_that_the_server_cut_is_an_error(fake):
    status, reply = completion({"answer": ["Team Sedge"]})
    fake.script((status, reply | {"usage": {"prompt_tokens": 4096}}))
    with pytest.raises(ItemError, match="cut the prompt"):
        read(fake.endpoint(), line="word " * 30_000)


def test_a_reply_limit_that_is_too_large_is_lowered(fake):
    too_large = failure(400, "'max_tokens' or 'max_completion_tokens' is too large: 2048.")
    fake.respond = lambda body: too_large if body["max_tokens"] > 600 else sensible(body)
    assert read(fake.endpoint()) == "Team Sedge"
    assert [body["max_tokens"] for body in fake.bodies] == [2048, 1024, 512]


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_json_after_thinking_is_read(fake, opening):
    fake.script(completion(f'{opening}Is it {{"answer": []}}? No.</think>\n{{"answer": ["7"]}}'))
    assert read(fake.endpoint()) == "7"


def test_a_gateway_that_refuses_bounds_gets_the_schema_without_them(fake):
    refusal = failure(400, "output_config.format.schema: property 'maxItems' is not supported")
    fake.respond = lambda body: refusal if "maxItems" in str(body) else sensible(body)
    assert read(fake.endpoint()) == "Team Sedge"
    assert fake.bodies[-1]["response_format"]["json_schema"]["schema"]["required"] == ["answer"]


def test_the_reader_is_told_the_date(fake):
    ModelReader(LiveModel(fake.endpoint()), Meter()).read("When?", ["a"], asked_on=date(2026, 3, 2))
    assert "Today is 2026-03-02." in str(fake.bodies)


@pytest.mark.parametrize("is_their_url", [True, False])
def test_other_tools_headers_go_only_where_their_key_would(fake, monkeypatch, is_their_url):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private-1\nauthorization: private-2")
    if is_their_url:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    read(fake.endpoint())
    assert (
        (fake.headers[0].count("private-") >= 3) == ("private-" in fake.headers[0]) == is_their_url
    )
