import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import memdash
from tests.memories.plugins.samples import Newest


@pytest.mark.parametrize("method", ["observe", "recall"])
@pytest.mark.parametrize("on_main_thread", [True, False])
def test_a_plug_in_that_hangs_fails_alone_and_is_waited_for_once(
    monkeypatch, method, on_main_thread
):
    monkeypatch.setenv("MEMDASH_PLUGIN_TIMEOUT", "1")
    released, waits = threading.Event(), []
    hangs = type("Hangs", (Newest,), {method: lambda *_: waits.append(1) or released.wait(60)})
    talk = [
        {"speaker": "Ann", "text": "Billing is with Team Sedge.", "fact_id": "f1"},
        {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["f1"]},
    ]

    def errors():
        result = memdash.compare(talk, talk[:1] + talk[1:] * 2, memories=[hangs, "history"])
        return result.outcomes.groupby("memory").error.apply(lambda each: each.dropna().tolist())

    with ThreadPoolExecutor(1) as pool:
        found = errors() if on_main_thread else pool.submit(errors).result()
    released.set()
    assert found["history"] == [] and len(found["Hangs"]) == 3 and waits == [1]
    assert all("did not return within 1 s" in error for error in found["Hangs"])
