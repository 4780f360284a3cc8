import json

import pytest
from typer.testing import CliRunner

from memdash.cli.main import application
from memdash.memories.registry import is_built_in, memory_kinds
from memdash.studies import conformance

BUILT_IN = [
    k.name for k in memory_kinds().values() if is_built_in(k.name) and not k.needs_embeddings
]


def failures(name):
    result = CliRunner().invoke(application(), ["check", name, "--json"])
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["passed"] else 1)
    return {check["name"]: check["problem"] for check in report["checks"] if not check["passed"]}


@pytest.fixture
def one_process(monkeypatch):
    """Leaves out the slowest check, which has tests of its own."""
    monkeypatch.setattr(conformance, "_HASH_SEEDS", ())


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_memories_pass(name, one_process):
    assert failures(name) == {}


def test_a_sound_plugin_passes_even_if_it_prints():
    assert failures("tests.memories.plugins.samples:Chatty") == {}


def test_an_order_that_depends_on_the_hash_seed_is_caught():
    assert list(failures("tests.memories.plugins.samples:UsesSetOrder")) == ["deterministic"]


@pytest.mark.parametrize(
    ("sample", "check", "problem"),
    [
        ("FailsToStart", "runs", "no database"),
        ("FailsLazily", "runs", "ZeroDivisionError"),
        ("Silent", "runs", "nothing"),
        ("Shuffles", "deterministic", "differs"),
        ("LearnsFromQuestions", "no side effects", "changes after"),
        ("CitesTheFuture", "valid sources", "never saw"),
        ("CitesTheFirstTurn", "valid sources", "but cites 1"),
        ("CitesNothing", "valid sources", "cites no turn"),
    ],
)
def test_each_fault_fails_its_own_check_alone(sample, check, problem, one_process):
    found = failures(f"tests.memories.plugins.samples:{sample}")
    assert list(found) == [check] and problem in found[check]


def test_a_store_shared_between_memories_is_caught(one_process):
    assert "starts empty" in failures("tests.memories.plugins.samples:SharesItsStore")
