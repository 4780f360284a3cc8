"""Whether a later line gives a new value for what an earlier line stated."""

from memdash.reader.lines import Line, Mention
from memdash.reader.model import Signals
from memdash.reader.options import WORDY, Option

_COUNTS = frozenset(("number", "duration"))


def comparable(one: Option, other: Option) -> bool:
    """Whether two different values could fill the same slot."""
    kinds = {one.kind, other.kind}
    return (len(kinds) == 1 or kinds <= WORDY or kinds <= _COUNTS) and not one.overlaps(other)


def are_siblings(one: Option, other: Option) -> bool:
    """Alike in more than their kind, as dock 3 and dock 5 are."""
    return one.pattern == other.pattern and (one.pattern != one.kind or one.kind not in WORDY)


def may_replace(earlier: Line, old: Mention, new: Mention) -> bool:
    return (
        new.asserted
        and not (old.asked or old.supposed)
        and new.option not in earlier.named
        and comparable(old.option, new.option)
    )


def conflict_signals(earlier: Line, old: Mention, later: Line, new: Mention) -> Signals:
    values = (old.option, new.option)
    before = [option for option in earlier.named if not any(map(option.overlaps, values))]
    after = [option for option in later.named if not any(map(option.overlaps, values))]
    shared = (earlier.terms & later.terms) - old.option.terms - new.option.terms
    return {
        "bias": 1,
        "subject_left_out": any(not option.terms & later.terms for option in before),
        "subject_brought_in": any(not option.terms & earlier.terms for option in after),
        "other_subject": any(
            one not in later.named and other not in earlier.named and comparable(one, other)
            for one in before
            for other in after
        ),
        "other_code": bool(
            earlier.codes - later.codes - old.option.terms
            and later.codes - earlier.codes - new.option.terms
        ),
        "nothing_shared": not shared,
        "same_kind": old.option.kind == new.option.kind,
        "siblings": are_siblings(*values),
        "quantities": old.option.kind not in WORDY,
        "changes": later.changes,
        "adds": later.adds,
        "old_leads": old.leads,
        "new_is_target": new.before in ("to", "now"),
        "same_lead_up": old.before == new.before != "",
    }
