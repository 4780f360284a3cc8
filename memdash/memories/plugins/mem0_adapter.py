"""mem0 as a plug-in, with `infer=False`: its vector store, without its model-written memories."""

import logging
import os

from memdash.core import Embedder, MemdashError, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.paths import private_folder

_USER = "memdash"
_TOP_K = 200  # more turns than the largest useful budget holds


class Mem0Memory:
    def __init__(self, options: MemoryOptions) -> None:
        if options.embedder is None:
            raise MemdashError("mem0 needs embeddings. Switch them on (--embeddings).")
        # mem0 reads both when it is first imported.
        os.environ["MEM0_TELEMETRY"] = "False"
        os.environ.setdefault("MEM0_DIR", str(private_folder("mem0")))
        # It warns that spaCy and fastembed, which it would use for keywords, are absent.
        for name in ("mem0.utils.spacy_models", "mem0.vector_stores.qdrant"):
            logging.getLogger(name).setLevel(logging.ERROR)
        from mem0 import Memory
        from mem0.memory import telemetry

        if telemetry.MEM0_TELEMETRY:
            raise MemdashError(
                "mem0 was imported with its telemetry on. Set MEM0_TELEMETRY=False and restart."
            )
        size = options.embedder.embed(["size"]).shape[1]
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"provider": "qdrant", "config": {"path": ":memory:", "embedding_model_dims": size}}
        self._mem0 = Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": store,
                "history_db_path": ":memory:",
            }
        )
        # mem0 insists on building clients for a provider. Both go before they are ever used.
        self._mem0.llm = None
        self._mem0.embedding_model = _LocalEmbedder(options.embedder)
        self._held = 0

    def observe(self, turn: Turn) -> None:
        self._mem0.add(turn.line, user_id=_USER, metadata={"turn": turn.number}, infer=False)
        self._held += 1

    def recall(self, question: str) -> list[Snippet]:
        if not question.strip():
            return []
        found = self._mem0.search(question, filters={"user_id": _USER}, top_k=_TOP_K)["results"]
        # mem0 leaves ties in no set order.
        found.sort(key=lambda hit: (-round(hit["score"], 6), -hit["metadata"]["turn"]))
        return [_snippet(hit) for hit in found]

    def contents(self) -> list[Snippet]:
        held = self._mem0.get_all(filters={"user_id": _USER}, top_k=self._held or 1)["results"]
        return sorted(map(_snippet, held), key=lambda snippet: snippet.sources)


class _LocalEmbedder:
    """The run's own embedder in mem0's interface, so that every memory has the same vectors."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return list(self._embedder.embed(texts).tolist())


def _snippet(hit: dict) -> Snippet:
    return Snippet(hit["memory"], (hit["metadata"]["turn"],))
