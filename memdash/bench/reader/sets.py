"""Whether another value belongs in the answer beside the best one."""

from memdash.bench.reader.chains import Match
from memdash.bench.reader.conflicts import are_siblings, comparable
from memdash.bench.reader.model import Signals
from memdash.bench.reader.support import Candidate


def may_join(best: Candidate, other: Candidate) -> bool:
    return other.mention.asserted and comparable(best.mention.option, other.mention.option)


def membership_signals(
    match: Match, best: Candidate, other: Candidate, shortfall: float
) -> Signals:
    """`shortfall` is how far the other's support falls below that of the best."""
    several = match.question.several
    one, two = best.mention.option, other.mention.option
    shared = (best.line.terms & other.line.terms) - one.terms - two.terms
    adds = best.line.adds or other.line.adds
    later = max(best, other, key=lambda candidate: candidate.chain.places[-1])
    signals: Signals = {
        "bias": 1,
        "shortfall": min(shortfall, 8) / 4,
        "same_kind": one.kind == two.kind,
        "siblings": are_siblings(one, two),
        "phrase_with_name": (one.kind == "phrase") != (two.kind == "phrase"),
        "shared_terms": min(len(shared), 2),
        "same_subject": bool((best.line.named & other.line.named) - {one, two}),
        "other_subject": any(
            option is not two and not option.terms & best.line.terms
            for option in other.line.named - match.question.options
        ),
        "listed_together": best.line is other.line
        and not {best.mention.before, other.mention.before}.isdisjoint(("and", ",", "plus")),
        "adds": adds,
        "later_changes": later.line.changes and best.line is not other.line,
        "withdrawn": match.passage.is_withdrawn(other.chain.places[-1], other.mention),
        "echo": other.signals["echo"],
        "no_cover": other.signals["no_cover"],
        "names_missing": other.signals["names_missing"],
        "weak_mention": other.mention.implied or other.mention.partial,
        "likeness_shortfall": other.signals.get("likeness_shortfall", 0.0),
    }
    # A question that asks for several values is weighed apart from one that may not.
    return signals | {f"several_{name}": value for name, value in signals.items() if several}
