import shutil
import sys

import pytest

from memdash.core import MemdashError, Turn
from memdash.hub import fetch
from memdash.memories.options import MemoryOptions
from memdash.memories.registry import memory_kind
from memdash.retrieval.embeddings import FOLDER_VARIABLE, MODEL, load_embedder

LINES = [
    "Marlin depends on Pike.",
    "The weather is lovely today.",
    "Ines Vale looks after Pike.",
    "My car needs new tyres.",
    "Bo Lund looks after Perch.",
]


def ranking(name, question, **options):
    memory = memory_kind(name).factory(MemoryOptions(**options))
    for number, text in enumerate(LINES, 1):
        memory.observe(Turn(number, "Ana", text))
    return [snippet.sources[0] for snippet in memory.recall(question)]


def test_the_second_hop_follows_the_names_that_the_first_found():
    question = "Who is behind what Marlin depends on?"
    assert ranking("rag", question) == [1]
    assert ranking("rag-2hop", question) == [1, 3]


@pytest.mark.parametrize("name", ["rag", "bm25"])
def test_aliases_help_search_as_they_help_the_graph(name):
    assert ranking(name, "The big fish?", aliases=(("the big fish", "Marlin"),)) == [1]


@pytest.mark.parametrize("name", ["rag", "rag-2hop", "hybrid", "graph"])
def test_embeddings_find_a_turn_that_shares_no_word(name, embedder):
    assert ranking(name, "What is wrong with the automobile?", embedder=embedder)[0] == 4


def test_the_model_can_come_from_a_folder(embedder, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(MemdashError, match=r"needs tokenizer\.json"):
        load_embedder()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(fetch(MODEL, name), tmp_path)
    assert (load_embedder().embed(["hello"]) == embedder.embed(["hello"])).all()


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MemdashError, match=r'pip install -e "\.\[embeddings\]"'):
        load_embedder()
