from memdash.retrieval.ranker.question import read_question

__all__ = ["read_question"]
