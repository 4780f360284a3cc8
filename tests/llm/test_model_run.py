"""Whole runs against the fake server."""

import threading
import time
from collections import Counter
from dataclasses import replace

import pytest

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.parse import parse_scenario
from memdash.core import MemdashError
from memdash.replay.spec import MODEL_ROLES, Spec
from memdash.studies.inside import memory_at
from memdash.sweep.compare import ask, estimate_calls, run_benchmark
from tests.bills import bills_of
from tests.llm.fake import (
    INPUT_TOKENS,
    KEY,
    OUTPUT_TOKENS,
    completion,
    failure,
    role_of,
    sensible,
    text_of,
)

READ = Spec(("history",), model_roles=("reader",))
EXTRACT = Spec(("graph",), model_roles=("extractor",))
WRITERS = ("graph", "notes", "compaction", "reflective")


def untimed(run):
    return [replace(outcome, latency_ms=0) for outcome in run.outcomes], [
        replace(ingest, ingest_ms=0) for ingest in run.ingests
    ]


@pytest.mark.parametrize("role", MODEL_ROLES)
def test_each_role_switches_on_by_itself(fake, role):
    spec = Spec(WRITERS, model_roles=(role,))
    run = run_benchmark(bundled_scenarios()[:1], spec, endpoint=fake.endpoint())
    assert set(map(role_of, fake.bodies)) == {role}
    assert run.spec.model == "tiny"
    assert not any(ingest.failed_turns for ingest in run.ingests)
    assert any(ingest.read_input_tokens for ingest in run.ingests) == (role == "reader")
    assert any(ingest.write_input_tokens for ingest in run.ingests) == (role != "reader")


def test_memories_share_a_request_but_each_is_charged_for_it(fake, scenario):
    spec = Spec(("graph", "notes", "rag"), model_roles=("extractor",))
    run = run_benchmark([scenario], spec, endpoint=fake.endpoint())
    assert len(fake.bodies) == 6
    charged = [(each.write_input_tokens, each.write_output_tokens) for each in run.ingests]
    assert charged == [(6 * INPUT_TOKENS, 6 * OUTPUT_TOKENS)] * 2 + [(0, 0)]


def test_the_estimate_sends_nothing_and_counts_the_calls(fake, scenario):
    spec = Spec(("history", "graph"), model_roles=("reader", "extractor"))
    estimate = estimate_calls([scenario], spec, fake.endpoint())
    assert not fake.bodies
    run_benchmark([scenario], spec, endpoint=fake.endpoint())
    calls, sent = (
        {each.role: each.calls for each in estimate.demands},
        Counter(map(role_of, fake.bodies)),
    )
    assert calls["extractor"] == sent["extractor"] == 6
    assert 3 <= sent["reader"] <= calls["reader"] <= 6


def test_a_rerun_is_free_and_the_same(fake, scenario):
    spec = Spec(WRITERS, budget=30, model_roles=MODEL_ROLES)
    first = run_benchmark([scenario], spec, endpoint=fake.endpoint())
    assert len({text_of(body) for body in fake.bodies}) == len(fake.bodies)
    fake.bodies.clear()
    assert estimate_calls([scenario], spec, fake.endpoint()).calls == 0
    assert untimed(run_benchmark([scenario], spec, endpoint=fake.endpoint())) == untimed(first)
    assert not fake.bodies


def test_a_stopped_run_sends_no_more_and_resumes(fake, scenario):
    def slowly(body):
        time.sleep(0.3)
        return sensible(body)

    def stop(done, doing):
        if fake.bodies:
            raise KeyboardInterrupt

    fake.respond = slowly
    with pytest.raises(KeyboardInterrupt):
        run_benchmark([scenario], EXTRACT, stop, endpoint=fake.endpoint(concurrency=1))
    assert 1 <= len(fake.bodies) < 6
    assert estimate_calls([scenario], EXTRACT, fake.endpoint()).calls == 6 - len(fake.bodies)
    fake.respond = sensible
    run_benchmark([scenario], EXTRACT, endpoint=fake.endpoint())
    assert len(fake.bodies) == 6


@pytest.mark.parametrize("spec", [EXTRACT, READ], ids=["extractor", "reader"])
def test_requests_run_together_up_to_the_limit(fake, scenario, spec):
    three, waiting, seen = threading.Barrier(3, timeout=30), [], []

    def in_threes(body):
        waiting.append(body)
        three.wait()
        time.sleep(0.05)  # time for a fourth to arrive, if one was sent
        seen.append(len(waiting))
        waiting.remove(body)
        return sensible(body)

    fake.respond = in_threes
    run_benchmark([scenario], spec, endpoint=fake.endpoint(concurrency=3))
    assert max(seen) == 3


def test_a_refusal_is_one_error_and_the_run_goes_on(fake, scenario):
    def refusing(body):
        refuse = "Who has Search?" in text_of(body)
        return completion(None, refusal="No.") if refuse else sensible(body)

    fake.respond = refusing
    run = run_benchmark([scenario], READ, endpoint=fake.endpoint())
    results = [(outcome.correct, outcome.cause, outcome.f1) for outcome in run.outcomes]
    assert results == [(True, None, 1), (False, "error", 0), (True, None, 1)]
    assert len(fake.bodies) == 3


@pytest.mark.parametrize("memory", WRITERS)
def test_a_model_that_cannot_write_leaves_the_rules_to_do_it(fake, memory):
    fake.respond = lambda body: completion("rubbish")
    scenarios, spec = bundled_scenarios()[:1], Spec((memory,), model_roles=MODEL_ROLES[1:])
    run = run_benchmark(scenarios, spec, endpoint=fake.endpoint())
    assert run.ingests[0].failed_turns and "malformed" in run.ingests[0].error
    assert any(outcome.context for outcome in run.outcomes)


def test_a_wrong_key_stops_the_run_at_once(fake, scenario):
    fake.respond = lambda body: failure(401)
    with pytest.raises(MemdashError, match="MEMDASH_LLM_KEY"):
        run_benchmark([scenario], EXTRACT, endpoint=fake.endpoint(concurrency=1))
    assert len(fake.bodies) == 1


def test_free_form_answers_get_token_f1(fake):
    fact = {"speaker": "Ana", "text": "I ran the race yesterday.", "fact_id": "f"}
    question = {"speaker": "Bo", "text": "When?", "required_fact_ids": ["f"]}
    scenario = parse_scenario({"turns": [fact, {**question, "ground_truth": "7 May 2023"}]})
    assert run_benchmark([scenario], Spec(("history",))).outcomes[0].correct is None
    fake.script(completion({"answer": ["May 2023"]}))
    (outcome,) = run_benchmark([scenario], READ, endpoint=fake.endpoint()).outcomes
    assert (outcome.correct, outcome.f1) == (False, pytest.approx(0.8))


def test_without_an_endpoint_in_hand_only_the_cache_is_used(configured, scenario):
    spec = Spec(("graph",), model="tiny", model_roles=("reader", "extractor"))
    memory_at(scenario, "graph", spec)
    ask(scenario, "Who has Mail?", spec)
    bills_of([scenario], spec)
    assert {outcome.cause for outcome in run_benchmark([scenario], spec).outcomes} == {"error"}
    assert not configured.bodies

    run_benchmark([scenario], spec, endpoint=configured.endpoint())
    facts = memory_at(scenario, "graph", spec).facts()
    assert [fact.predicate for fact in facts] == ["LOOKED_AFTER_BY"] * 3


def test_the_key_and_the_url_are_kept_nowhere(fake, scenario, memdash_home, caplog):
    caplog.set_level("DEBUG")
    fake.script(failure(400, f"Bad request for {KEY}"))
    run = run_benchmark([scenario], READ, endpoint=fake.endpoint())
    kept = repr(run) + "".join(path.read_text() for path in memdash_home.rglob("*.json"))
    assert set(fake.keys) == {KEY} and "Team" in kept
    assert KEY not in kept + caplog.text and "127.0.0.1" not in kept
