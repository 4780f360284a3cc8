import pytest

from memdash.conversation.parse import parse_scenario
from memdash.replay.spec import Spec
from memdash.report.scaling import curves, growth_finding
from memdash.studies import scaling
from memdash.studies.overflow import Overflow, overflows
from memdash.sweep.compare import run_benchmark
from memdash.text import estimate_tokens

TURN = {"speaker": "A", "text": "x" * 36}  # with its speaker and line break, 10 tokens
QUESTION = {"speaker": "A", "text": "y" * 29, "turn_type": "query"}  # 10 tokens too


def measure(sizes, spec):
    return scaling.growth(run_benchmark(scaling.growth_conversations(sizes, spec.protocol), spec))


def conversation(*turns, name="talk"):
    return parse_scenario({"name": name, "turns": list(turns)})


@pytest.mark.parametrize("protocol", ["fair", "article"])
def test_history_grows_in_a_line_while_retrieval_stays_flat(protocol):
    history, rag, graph = curves(measure([800, 200, 400], Spec(protocol=protocol)))
    assert [point.filler_turns for point in history.points] == [200, 400, 800]
    assert history.factor == pytest.approx(4, rel=0.03)
    assert (rag.factor, graph.factor) == pytest.approx((1, 1), rel=0.2)


@pytest.mark.parametrize("protocol", ["fair", "article"])
def test_a_size_measures_the_same_whatever_other_sizes_are_asked_for(protocol):
    spec = Spec(protocol=protocol)
    among_others = [point for point in measure([0, 10, 50], spec) if point.filler_turns == 50]
    assert among_others == list(measure([50], spec))


def test_a_memory_that_lost_the_fact_is_not_praised_for_its_size():
    spec = Spec(("history", "window"))
    headline, detail = growth_finding(curves(measure([10, 50], spec)), spec)
    assert "Sliding window" not in headline
    assert "Sliding window has lost the fact by turn 50." in detail


@pytest.mark.parametrize(("limit", "turn"), [(9, 1), (10, 2), (45, 5), (79, 8), (80, None)])
def test_history_overflows_at_the_first_turn_past_the_limit(limit, turn):
    found = overflows([conversation(*[TURN] * 8)], limit, estimate_tokens)
    assert found == ((Overflow("talk", turn),) if turn else ())


def test_the_overflow_is_no_later_than_the_first_question_that_fails():
    talk = conversation(*[TURN] * 4, QUESTION, TURN, QUESTION)
    run = run_benchmark([talk], Spec(("history",), context_limit=45))
    assert run.outcomes[0].error.startswith("prompt too long")
    assert overflows([talk], 45, estimate_tokens) == (Overflow("talk", 5),)
