"""Hybrid search: BM25 with embeddings."""

from memdash.core import MemdashError
from memdash.memories.options import MemoryOptions
from memdash.memories.search.bm25 import Bm25Scorer
from memdash.memories.search.memory import SearchMemory, WithEmbeddings


def hybrid_memory(options: MemoryOptions) -> SearchMemory:
    if options.embedder is None:
        raise MemdashError("hybrid needs embeddings. Switch them on, or use bm25.")
    return SearchMemory(WithEmbeddings(Bm25Scorer(), options.embedder), options)
