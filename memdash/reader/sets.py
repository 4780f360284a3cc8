"""Whether another value belongs in the answer beside the best one."""

from memdash.reader.conflicts import are_siblings, comparable
from memdash.reader.match import Match
from memdash.reader.model import Signals
from memdash.reader.support import Candidate

_LIST_WORDS = frozenset(("and", ",", "plus"))


def may_join(match: Match, best: Candidate, other: Candidate) -> bool:
    """One value is the rule, unless the question or the lines say that there are several."""
    return (
        (match.question.several or best.line.adds or other.line.adds or _listed(best, other))
        and not (match.question.past or match.question.choices)
        and other.mention.asserted
        and comparable(best.mention.option, other.mention.option)
        and not match.passage.is_withdrawn(other.chain.places[-1], other.mention)
    )


def membership_signals(
    match: Match, best: Candidate, other: Candidate, shortfall: float
) -> Signals:
    """`shortfall` is how far the other's support falls below that of the best."""
    question = match.question
    one, two = best.mention.option, other.mention.option
    same_subject = bool((best.line.named & other.line.named) - {one, two})
    strangers = [
        option
        for option in other.line.named - question.options
        if option is not two and not option.terms <= best.line.terms
    ]
    return {
        "bias": 1,
        "asks_for_several": question.several,
        "shortfall": min(shortfall, 8) / 4,
        "same_kind": one.kind == two.kind,
        "siblings": are_siblings(one, two),
        "phrase_with_name": (one.kind == "phrase") != (two.kind == "phrase"),
        "same_subject": same_subject,
        "other_subject": any(option.kind != "phrase" for option in strangers),
        "other_topic": any(option.kind == "phrase" for option in strangers),
        "listed_together": _listed(best, other),
        "long_lines": min(len(best.line.text), len(other.line.text), 300) / 300,
        "same_line": best.line is other.line,
        "adds": best.line.adds or other.line.adds,
        "adds_to_same": (best.line.adds or other.line.adds)
        and best.line is not other.line
        and same_subject
        and not best.line.topic.isdisjoint(other.line.topic),
        "both_add": best.line.adds and other.line.adds and best.line is not other.line,
        "weak_mention": other.mention.implied or other.mention.partial,
    }


def _listed(best: Candidate, other: Candidate) -> bool:
    leads_up = (best.mention.before, other.mention.before)
    return best.line is other.line and not _LIST_WORDS.isdisjoint(leads_up)
