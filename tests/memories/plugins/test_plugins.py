import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import memdash
from memdash import MemdashError, Snippet
from memdash.conversation.bundled import bundled_scenarios
from memdash.memories.plugins import kinds as plugins
from memdash.memories.registry import load_plugins, memory_kind, memory_kinds
from memdash.replay.spec import Spec
from memdash.sweep.compare import run_benchmark
from tests.memories.plugins import samples

TURNS = [
    {"speaker": "Ana", "text": "Billing is with Team Sedge.", "fact_id": "f"},
    {"speaker": "Bo", "text": "Noted."},
    {
        "speaker": "Bo",
        "text": "Who has billing?",
        "required_fact_ids": ["f"],
        "ground_truth": "Team Sedge",
    },
]


def outcome_of(factory):
    result = memdash.compare(TURNS, memories=[{"mine": factory}, "history"])
    mine, history = result.outcomes.to_dict("records")
    assert history["correct"]
    return mine


@pytest.fixture
def module(tmp_path, monkeypatch):
    """`my_memory`, in the current folder, which leaves a mark when it is imported."""
    source = Path(samples.__file__).read_text()
    (tmp_path / "my_memory.py").write_text(f"{source}\nopen('imported', 'w').close()\nprint('hi')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("my_memory", None)


def test_a_factory_gets_the_options_only_if_it_asks():
    seen = []

    def required(settings):
        seen.append(settings.budget)
        return samples.Newest()

    def optional(options=None):
        return required(options)

    memories = [required, optional, samples.Newest, {"one": partial(samples.Newest, 1)}]
    summary = memdash.compare(TURNS, memories=memories, budget=99).summary
    assert seen == [99, 99]
    assert summary.answered.to_dict() == {"required": 1, "optional": 1, "Newest": 1, "one": 0}


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (samples.FailsToStart, "could not start: ConnectionError: no database"),
        (lambda: None, "no observe"),
        (samples.FailsToObserve, "observe() failed at turn 1: KeyError"),
        (samples.SkipsOneTurn, "Turn 1: too long"),
        (samples.FailsLazily, "recall() failed: ZeroDivisionError"),
        (samples.Exits, "SystemExit"),
        (lambda: samples.returning(None), "returned None"),
        (lambda: samples.returning("Team Sedge"), "not a list of Snippets"),
        (lambda: samples.returning(["Team Sedge"]), "not a Snippet"),
        (lambda: samples.returning([Snippet(None, (1,))]), "not a Snippet"),
        (lambda: samples.returning([Snippet("Team Sedge", 1)]), "not turn numbers"),
        (lambda: samples.returning([Snippet("Team Sedge", ("1",))]), "not turn numbers"),
    ],
)
def test_a_plugin_that_raises_or_returns_rubbish_is_an_error_row(factory, message):
    outcome = outcome_of(factory)
    assert (outcome["cause"], outcome["correct"]) == ("error", False)
    assert message in outcome["error"]


def test_a_broken_plugin_has_no_price():
    cost = memdash.compare(TURNS, memories=["history", samples.FailsToStart]).cost()
    assert cost.uncached_usd.isna().tolist() == [False, True]


def test_sources_may_be_a_list():
    snippet = Snippet("Ana: Billing is with Team Sedge.", [1])
    assert outcome_of(lambda: samples.returning([snippet]))["correct"]


def test_an_endless_ranking_ends():
    assert outcome_of(samples.Endless)["cause"] == "not_retrieved"


@pytest.mark.parametrize(
    ("memories", "message"),
    [
        ([samples.Newest()], "not a factory"),
        ({"graph": samples.Newest}, "built-in"),
        ([lambda: 1, lambda: 2], "Two memories"),
        ("no_such_module:build", "could not be imported"),
        ("my_memory.py:Newest", "without .py"),
        ("tests.memories.plugins.samples:Missing", "could not be imported"),
        ("tests.memories.plugins.samples:random", "cannot be called"),
    ],
)
def test_a_wrong_choice_is_explained(memories, message):
    with pytest.raises(MemdashError, match=message):
        memdash.compare(TURNS, memories=memories)


def test_only_the_operator_can_have_a_path_imported(module, app):
    name = "my_memory:Newest"
    with pytest.raises(MemdashError, match="no memory called"):  # as a saved run would name it
        run_benchmark(bundled_scenarios()[:1], Spec((name,)))
    with pytest.warns(UserWarning, match="ignored"):
        memdash.compare({"turns": TURNS, "memories": [name]}, memories="history")
    app.query_params["memories"] = name
    assert not app.run().exception
    assert not (module / "imported").exists()

    load_plugins([name])
    assert (module / "imported").exists() and name in memory_kinds()


def test_the_environment_offers_a_plugin_to_the_dashboard(module, monkeypatch, app):
    monkeypatch.setenv("MEMDASH_PLUGINS", "my_memory:Newest")
    assert "my_memory:Newest" in app.run().multiselect(key="memories").options


def test_entry_points_are_listed_without_being_imported(module, request):
    metadata = module / "my_memory-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: my-memory\nVersion: 1.0\n")
    points = "mine = my_memory:Newest\ngraph = my_memory:Newest\ngone = no_such_module:build"
    (metadata / "entry_points.txt").write_text(f"[memdash.memories]\n{points}\n")
    plugins.installed_kinds.cache_clear()
    request.addfinalizer(plugins.installed_kinds.cache_clear)

    assert memory_kind("mine").description == "A plug-in from my-memory."
    assert memory_kind("graph").label == "Context graph"
    assert not (module / "imported").exists()
    summary = memdash.compare(TURNS, memories="mine,gone").summary
    assert summary.errors.tolist() == [0, 1] and summary.answered.tolist() == [1, 0]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_plugin_in_the_current_folder_runs_and_cannot_spoil_the_json(module, jobs):
    (module / "chat.json").write_text(json.dumps(TURNS))
    arguments = f"run chat.json --memory my_memory:Chatty,history --json --jobs {jobs}".split()
    # -P keeps the current folder off the path, as it is for the installed command.
    done = subprocess.run([sys.executable, "-Pm", "memdash", *arguments], capture_output=True)
    assert b"observing" in done.stderr
    assert [outcome["correct"] for outcome in json.loads(done.stdout)["outcomes"]] == [True, True]
