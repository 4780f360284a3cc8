import pytest

from memdash.replay.spec import Spec
from memdash.report.scaling import curves, growth_finding
from memdash.studies import scaling
from memdash.sweep.compare import run_benchmark


def measure(sizes, spec):
    return scaling.growth(run_benchmark(scaling.growth_conversations(sizes, spec.protocol), spec))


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
