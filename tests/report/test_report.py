import json
from dataclasses import replace

import pytest

from memdash.memories.registry import is_built_in, memory_kinds
from memdash.replay.spec import Spec
from memdash.report import charts, findings, published, tables
from memdash.report.caveats import caveats
from memdash.report.document import run_document
from memdash.report.questions import outcome_rows
from memdash.report.style import colour, excerpt, label
from memdash.scoring.run import Ingest
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import ranking, rates_by_type, summarise
from tests.runs import outcome, results, run_of

HISTORY = results("history", "+" * 10, 2000)


def test_a_summary_matches_figures_worked_out_by_hand():
    run = run_of(
        outcome("graph", 1, tokens=100, latency_ms=1, has_stale=True, f1=1.0),
        outcome("graph", 2, False, 200, latency_ms=2, lucky=True, f1=0.5),
        outcome(
            "graph",
            3,
            tokens=300,
            latency_ms=3,
            correct=False,
            cause="stale",
            has_stale=True,
            stale_lines=(0,),
        ),
        outcome(
            "graph", 4, None, 400, latency_ms=4, unanswerable=True, correct=False, cause="reader"
        ),
        outcome("graph", 5, None, 500, latency_ms=5),
        outcome("graph", 6, False, 0, latency_ms=0, cause="error", error="It broke."),
    )
    ingest = Ingest("talk", "graph", 50, 10.0, current_facts=4, wrongly_retired=1)
    ingest = replace(ingest, write_input_tokens=70, write_output_tokens=7, read_input_tokens=5)
    summary = summarise(replace(run, ingests=(ingest,)))["graph"]
    assert (summary.evidence, summary.answered) == (Rate(2, 4), Rate(1, 4))
    assert (summary.abstained, summary.lucky, summary.errors) == (Rate(0, 1), 1, 1)
    assert (summary.stale_in_context, summary.wrongly_retired) == (Rate(1, 2), Rate(1, 4))
    assert (summary.tokens, summary.latency_median_ms, summary.ingest_ms_per_turn) == (300, 3, 0.2)
    assert summary.latency_p95_ms == pytest.approx(4.8)
    assert (summary.f1, summary.write_tokens, summary.read_tokens) == (0.75, 77, 5)
    misses = {cause: count for cause, count in summary.causes.items() if count}
    assert misses == {"error": 1, "not_retrieved": 1, "stale": 1}


def test_a_clear_lead_is_named_and_history_keeps_its_true_cost():
    run = run_of(*HISTORY, *results("rag", "++--------"), *results("graph", "+++++++++-"))
    headline, detail = findings.overall(run)
    assert headline == (
        "Context graph finds the evidence for 90% of questions, against 20% for Vector RAG."
    )
    assert "wins 7, ties 3 and loses 0 (p = 0.016)" in detail
    assert (
        "Full history always finds the evidence, at 2,000 tokens a question: 20.0 times" in detail
    )


def test_the_graph_can_lose():
    run = run_of(*results("rag", "+++++++++-"), *results("graph", "++--------"))
    assert findings.overall(run).headline.startswith("Vector RAG finds the evidence for 90%")


def test_a_small_lead_is_too_close_to_call():
    run = run_of(*HISTORY, *results("rag", "+++++++---"), *results("graph", "+++++++++-"))
    assert "too close to call" in findings.overall(run).headline


def test_a_leader_must_be_clear_of_every_rival_not_only_the_second():
    run = run_of(
        *results("graph", "+" * 20 + "-" * 5),
        *results("rag", "+" * 14 + "-" * 11),  # 6 wins and no losses
        *results("bm25", "-" * 12 + "+" * 13),  # 12 wins and 5 losses
    )
    assert findings.overall(run).headline.startswith("Context graph and BM25 are too close")


def test_a_rival_with_more_right_answers_is_mentioned():
    run = run_of(*results("rag", "+++-------"), *results("graph", "+" * 10, correct=False))
    assert "Vector RAG gets more answers right, 30% against 0%" in findings.overall(run).detail


def test_no_saving_is_claimed_for_a_conversation_that_fits_the_budget():
    run = run_of(*results("history", "++", 100), *results("graph", "++", 100))
    assert "saves little or nothing" in findings.overall(run).detail


def test_history_that_overflows_is_not_said_always_to_find_the_evidence():
    run = run_of(*results("history", "+-", 900), *results("graph", "++"))
    assert "Full history finds the evidence for 50%" in findings.overall(run).detail


def test_the_ceiling_is_shown_and_never_ranked():
    run = run_of(
        *results("graph-oracle", "++++"), *results("graph", "++--"), *results("rag", "+---")
    )
    assert [each.memory for each in ranking(run, "evidence")] == ["graph", "rag"]
    assert "ceiling" not in str((findings.overall(run), tables.comparison_rows(run)))
    assert "ceiling" in tables.accuracy_rows(run)[0]["Memory"]


def test_the_articles_protocol_ranks_history_too_and_by_its_answers():
    graph = results("graph", "+" * 10, correct=False)
    headline = findings.overall(run_of(*HISTORY, *graph, protocol="article")).headline
    assert headline == "Full history answers 100% of questions, against 0% for Context graph."


def test_the_published_rows_are_the_articles_figures():
    rows = published.beside_published(run_of(*results("graph", "+-"), protocol="article"))
    assert [(row["Run"], row["Answered"], row["Tokens"]) for row in rows] == [
        ("Published", "61% (11/18)", "490.9"),
        ("Published", "50% (9/18)", "75.9"),
        ("Published", "89% (16/18)", "26.9"),
        ("memdash", "50% (1/2)", "100.0"),
    ]


def test_unlabelled_questions_get_tokens_and_no_score():
    run = run_of(outcome("history", 1, None, 900), outcome("graph", 1, None, 90))
    assert findings.overall(run).headline == (
        "Context graph sends 90 tokens a question, against 900 for Full history."
    )
    assert list(tables.accuracy_rows(run)[0]) == ["Memory", "Tokens"]
    assert run_document(run)["summary"][0]["evidence_found"]["rate"] is None


def test_generated_and_suggested_questions_and_failures_are_marked():
    run = run_of(
        outcome("graph", 1, generated=True),
        outcome("graph", 2, suggested=True),
        outcome("graph", 3, False, error="It broke."),
    )
    assert caveats(run) == [
        "Questions on generated conversations: 1 of 3.",
        "Questions suggested by memdash: 1 of 3.",
        "Context graph failed on 1 question. The first: talk, turn 3: It broke.",
    ]
    origins = [row["Origin"] for row in outcome_rows(run.outcomes, run.spec)]
    assert origins == ["generated", "suggested", ""]


def test_rare_types_are_pooled_and_none_is_lost():
    run = run_of(*(outcome("graph", turn, query_type=f"type {turn}") for turn in range(50)))
    by_type = rates_by_type(run, "evidence")
    assert (len(by_type), by_type["other"]["graph"]) == (13, Rate(38, 38))


def test_rule_based_forms_are_labelled_until_a_model_does_their_job():
    assert label("compaction", Spec()) == "Compaction (rule-based)"
    assert label("compaction", Spec(model_roles=("reader",))) == "Compaction (rule-based)"
    assert label("compaction", Spec(model_roles=("summariser",))) == "Compaction"
    assert label("gone:factory") == "gone:factory"


def test_every_built_in_memory_has_a_colour_of_its_own():
    names = [name for name in memory_kinds() if is_built_in(name)]
    assert len({colour(name) for name in names}) == len(names)


def test_bars_are_the_rates_and_whiskers_their_intervals():
    bars = charts.accuracy_by_type(run_of(*results("graph", "+" * 16 + "--"))).data[0]
    assert bars.y == (16 / 18,)
    assert bars.y[0] - bars.error_y.arrayminus[0] == pytest.approx(0.672, abs=0.001)


@pytest.mark.parametrize("types", [1, 40])
def test_charts_keep_users_text_as_text(types):
    hostile = '<a href="x">'
    run = run_of(
        *(
            outcome(memory, turn, False, question=hostile, query_type=f"{hostile}{turn}")
            for memory in ("rag", "graph", f"{hostile}:plug_in")
            for turn in range(types)
        )
    )
    for figure in (
        charts.accuracy_by_type(run),
        charts.accuracy_against_tokens(run, "evidence"),
        charts.causes(run),
        charts.per_question(run.outcomes, run.spec, "tokens"),
    ):
        figure.update_traces(customdata=None, legendgroup=None)  # never drawn
        drawn = str(json.loads(figure.to_json()))
        assert "<a " not in drawn
        assert "&lt;a " in drawn


def test_an_excerpt_shows_the_part_that_matches():
    line = f"Bot: {'Some general advice. ' * 30}Set the buffer to 2GB. Good luck."
    assert excerpt(line, ("2GB", "What advice?"), 60) == "Bot: … Set the buffer to 2GB. Good luck."
    assert excerpt("Bot: Short.", ("2GB",), 60) == "Bot: Short."
    assert excerpt("Bot: Set the buffer to 2GB at once.", ("2GB",), 20).count("Bot") == 1
