import doctest
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

import memdash
from memdash import AgentMemory, MemdashError
from memdash.importers.load import load_path
from memdash.memories.registry import is_built_in, memory_kinds

ROOT = Path(__file__).parents[2]
FILE = ROOT / "scenarios" / "db_outage.json"
FOR_AGENTS = [
    kind.name
    for kind in memory_kinds().values()
    if is_built_in(kind.name) and not (kind.ceiling or kind.needs_embeddings)
]
MESSAGES = [
    {"role": "user", "content": "Our billing service runs on Postgres in the north region."},
    {"role": "assistant", "content": "Understood."},
    {"role": "user", "content": "Which database does the billing service run on?"},
]


def python(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_examples_in_the_docs_run_without_streamlit(tmp_path):
    shutil.copy(FILE, tmp_path / "chat.json")
    page = (ROOT / "docs" / "library.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    ending = "import sys; assert 'streamlit' not in sys.modules"
    assert "Overlap" in python("\n".join((*examples, ending)), tmp_path)
    assert (tmp_path / "accuracy.html").exists()


def test_importing_is_lazy(tmp_path):
    code = "import sys; from memdash import Snippet; print(*sys.modules)"
    assert not {"pandas", "numpy", "pydantic", "streamlit"} & set(python(code, tmp_path).split())


def test_every_public_name_resolves():
    assert [getattr(memdash, name).__name__ for name in memdash.__all__] == memdash.__all__
    assert not hasattr(memdash, "Spec")


@pytest.mark.parametrize("name", memdash.__all__)
def test_every_public_name_has_an_example_that_runs(name):
    public = getattr(memdash, name)
    names = vars(sys.modules[public.__module__]).copy()
    example = doctest.DocTestParser().get_doctest(public.__doc__ or "", names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_summary_agrees_with_the_outcomes():
    result = memdash.compare(FILE, memories="rag, history", budget=64)
    by_memory = result.outcomes.groupby("memory")
    assert list(result.summary.index) == ["rag", "history"]
    for column in ("evidence_found", "tokens"):
        assert result.summary[column].to_dict() == pytest.approx(by_memory[column].mean().to_dict())
    assert set(result.figures) == {"accuracy", "trade_off", "causes", "tokens", "latency"}


def test_sources_mix_and_keep_distinct_names():
    result = memdash.compare([FILE, str(FILE)], MESSAGES, memories="bm25")
    assert result.outcomes.scenario.nunique() == 3


def test_an_unlabelled_conversation_gets_tokens_and_a_cost_and_no_score():
    result = memdash.compare(MESSAGES, memories="history")
    assert result.summary.tokens["history"] > 0 and result.summary.answered.isna().all()
    assert set(result.figures) == {"tokens", "latency"}
    assert result.cost().uncached_usd["history"] > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: memdash.compare("missing.json"), "missing.json"),
        (lambda: memdash.compare(7), "no conversation"),
        (lambda: memdash.compare(FILE, memories=[]), "No memory"),
        (lambda: memdash.compare(FILE, buget=3), 'no setting "buget"'),
        (lambda: AgentMemory("graph-oracle"), "uses no labels"),
        (lambda: AgentMemory("rag", path="rag.sqlite"), "Only graph"),
        (lambda: AgentMemory("bm25").observe("Ana", None), "text is None"),
        (lambda: AgentMemory("bm25").observe("Ana", "Hi", mood="glad"), 'no "mood"'),
        (lambda: AgentMemory("bm25").observe("Ana", "Hi", at="soon"), "not a full date"),
        (lambda: AgentMemory("bm25").recall("Who?", budget=0), "1 or more"),
        (lambda: AgentMemory("bm25").facts(), "no facts"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(MemdashError, match=message):
        call()


@pytest.mark.parametrize("name", FOR_AGENTS)
def test_an_agent_gets_the_context_that_the_comparison_scored(name):
    (scenario,) = load_path(FILE).scenarios
    turns = [
        {"speaker": turn.speaker, "text": turn.text, "at": datetime(2026, 3, 1 + turn.number // 40)}
        for turn in scenario.turns
    ]
    question = scenario.queries[-1].text
    asked = {"speaker": "User", "text": question, "turn_type": "query"}
    (scored,) = memdash.compare([*turns, asked], memories=name, budget=96).outcomes.context

    memory = AgentMemory(name, budget=96)
    for turn in turns:
        memory.observe(**turn)
    assert memory.recall(question) == list(scored) != []


def test_two_agents_share_a_file_and_see_each_others_dates(tmp_path):
    path = tmp_path / "agent.sqlite"
    with AgentMemory(path=path) as one, AgentMemory(path=path) as other:
        assert one.observe("Ana", "Billing is owned by Team Sedge.", at="2026-03-02") == 1
        assert other.observe("Bo", "Search is owned by Team Rush.", at="2026-03-05") == 2
        lines = one.recall("Who owns search?")
        assert "[2026-03-05]" in lines and lines == other.recall("Who owns search?")
