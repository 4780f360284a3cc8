"""Settings only: nothing here sends a request."""

import pytest

from memdash.core import MemdashError
from memdash.llm.endpoint import Endpoint, configured_endpoint

HERE, THERE = "http://127.0.0.1:8080/v1", "http://127.0.0.1:8081/v1"


def test_a_key_and_a_model_alone_are_no_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("MEMDASH_LLM_MODEL", "tiny")
    assert configured_endpoint() is None


def test_flags_come_before_the_environment(monkeypatch):
    settings = {"URL": HERE, "MODEL": "a", "KEY": "k", "CONCURRENCY": "2", "TIMEOUT": "1.5"}
    for name, value in settings.items():
        monkeypatch.setenv(f"MEMDASH_LLM_{name}", value)
    assert configured_endpoint() == Endpoint(HERE, "a", "k", 2, 1.5)
    assert configured_endpoint(THERE, "b", "j", 3) == Endpoint(THERE, "b", "j", 3, 1.5)


def test_the_openai_key_goes_only_to_the_url_that_it_was_set_for(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert configured_endpoint(HERE, "tiny").key == ""
    monkeypatch.setenv("OPENAI_BASE_URL", f"{HERE}/")
    assert configured_endpoint(None, "tiny").key == "secret"
    assert configured_endpoint(THERE, "tiny").key == ""


def test_the_key_is_not_printed():
    assert "secret" not in repr(Endpoint(HERE, "tiny", "secret"))


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "secret"},
        {"url": "http://127.0.0.1:secret/v1"},
        {"url": "http://me:secret@127.0.0.1/v1"},
        {"url": f"{HERE}?key=secret"},
        {"key": "secret\n"},
        {"key": "secret’"},
        {"model": ""},
        {"concurrency": 0},
        {"timeout": float("nan")},
    ],
)
def test_bad_settings_are_refused_without_quoting_secrets(settings):
    with pytest.raises(MemdashError) as caught:
        Endpoint(**{"url": HERE, "model": "tiny", **settings})
    assert "secret" not in str(caught.value)


def test_a_number_that_is_not_one_is_named(monkeypatch):
    monkeypatch.setenv("MEMDASH_LLM_TIMEOUT", "soon")
    with pytest.raises(MemdashError, match="MEMDASH_LLM_TIMEOUT"):
        configured_endpoint(HERE, "tiny")
