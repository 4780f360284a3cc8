import bm25s
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.ranking import best_first, descending
from memdash.retrieval.tfidf import TfidfIndex
from memdash.text import estimate_tokens, sentences, terms

document = st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=9)
seeded = settings(max_examples=40, derandomize=True, deadline=None)


@seeded
@given(st.lists(document, min_size=1, max_size=30), document)
def test_bm25_agrees_with_bm25s_even_when_asked_between_additions(documents, query):
    ours = Bm25Index(k1=1.2, b=0.5)
    for each in documents:
        ours.add(each)
        ours.scores(query)
    theirs = bm25s.BM25(k1=1.2, b=0.5, method="lucene")
    theirs.index(documents, show_progress=False)
    assert ours.scores(query) == pytest.approx(theirs.get_scores(query), abs=1e-5)


@seeded
@given(st.lists(document, min_size=8, max_size=8))
def test_tfidf_agrees_with_scikit_learn_and_finds_later_documents(documents):
    ours = TfidfIndex()
    for each in documents:
        ours.add(each)
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(documents).toarray()
    assert ours.scores(documents[0]) == pytest.approx(vectors @ vectors[0], abs=1e-5)
    ours.add(["new"])
    assert list(best_first(ours.scores(["new"]))) == [8]


@seeded
@given(st.integers(0, 1500), st.integers(0, 99))
def test_a_ranking_is_by_score_and_then_by_recency(size, seed):
    scores = np.random.default_rng(seed).integers(-1, 20, size).astype(np.float32)
    expected = sorted((i for i in range(size) if scores[i] > 0), key=lambda i: (-scores[i], -i))
    assert list(best_first(scores)) == expected


def test_terms_are_stemmed_and_split_without_stop_words():
    assert terms("Who owns the rate_limiters?") == ["own", "rate", "limit"]
    assert set(terms("rate limiter")) < set(terms("RateLimiter"))
    assert terms("She wrote it") == terms("written")


def test_sentences_do_not_end_at_abbreviations_or_inside_numbers():
    assert sentences("Ask Dr. Roth. We run 3.8.1 now!") == ["Ask Dr. Roth.", "We run 3.8.1 now!"]


def test_the_token_estimate_is_words_or_a_quarter_of_the_characters():
    assert (estimate_tokens("a b c d"), estimate_tokens("x" * 40)) == (4, 10)


def test_a_lazy_ranking_is_the_full_sort_even_among_ties():
    scores = np.random.default_rng(1).integers(-3, 4, 6_000).astype(np.float32)
    expected = sorted(range(len(scores)), key=lambda at: (scores[at], at), reverse=True)
    assert list(descending(scores)) == expected
    assert list(best_first(scores)) == [at for at in expected if scores[at] > 0]
