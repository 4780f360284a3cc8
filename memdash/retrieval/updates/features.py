"""What the scorer knows of a pair of sentences. No feature names a subject or a relation."""

import math
import re
from collections.abc import Callable, Set
from itertools import pairwise

from memdash.english.irregular import VERB_FORMS
from memdash.retrieval.updates.claims import Claim, Value
from memdash.text import common_length

Features = dict[str, float]
Rarity = Callable[[Set[str]], float]  # how much it says that two sentences share these terms
Rival = tuple[Value, Value]  # an old value, and a new one that could take its place

_FARTHEST = 60  # turns; beyond this, distance says no more
_ARRIVING = re.compile(r"\b(?:to|till|until|(?:make|made|call) (?:it|that)) (?:the )?[\d£$€A-Z]")
_LEAVING = re.compile(
    r"(?:\bnot|\bno|from|instead of|place of|than|(?:replac|swapp|dropp)\w+|was|off"
    r"|no longer \w+) (?:the )?$"
)
_PAST = "|".join(past for past, _ in VERB_FORMS.values())
_EVENT = re.compile(rf"(?:I|[Ww]e|i|\w+ \d+) (?:\w+ed|{_PAST})\b")
_ENDING = frozenset(("ends", "denies", "replaces"))
_OF_AN_OLD_CLAIM = frozenset(("supposes", "recalls", "of_oneself", "denies"))


def of_the_new(new: Claim) -> Features:
    """Whether a sentence sounds like a change, whatever it may change."""
    found = {f"new {cue}": 1.0 for cue in new.cues}
    found |= {f"turn {cue}": 1.0 for cue in new.turn_cues - new.cues}
    return found | {
        "new length": math.log(len(new.words) + 1) / 2,
        "new turn_length": math.log(len(new.turn.text) / (len(new.text) or 1) or 1),
        "new opens_with_no": new.turn.text[:3].lower() in ("no ", "no,", "no."),
        "new arrives": bool(_ARRIVING.search(new.text)),
        "new has_value": bool(new.values),
        "new answers": new.answers,
        "new by_assistant": new.turn.role == "assistant",
        "new exclaims": "!" in new.turn.text,
    }


def of_the_pair(old: Claim, new: Claim, rivals: list[Rival], rarity: Rarity) -> Features:
    distance = abs(new.place - old.place)
    found: Features = {
        "distance": math.log1p(min(distance, _FARTHEST)) / 2,
        "same_turn": not distance,
        "next_turn": distance == 1,
        "same_speaker": old.turn.speaker == new.turn.speaker,
        "names_its_speaker": old.turn.speaker.lower() in new.said,
        "names_the_new_speaker": new.turn.speaker.lower() in old.said,
        "old length": math.log(len(old.words) + 1) / 2,
        "old has_value": bool(old.values),
        "old by_assistant": old.turn.role == "assistant",
    }
    found["old tells_event"] = bool(_EVENT.match(old.text))
    found["both tell_events"] = found["old tells_event"] and bool(_EVENT.match(new.text))
    for cue in old.cues & _OF_AN_OLD_CLAIM:
        found[f"old {cue}"] = 1
    found |= _topics(old, new, rarity) | _repeats(old, new) | _rivalry(rivals)
    # A change in full has the same matter, another value, and a word that says so.
    same = min(found.get("shared", 0) + found["shared_fields"] / 3, 1.5)
    other = "figure" if "rival figure" in found else "name" if rivals else "nothing"
    found[f"same matter, other {other}"] = same
    if new.announces_change:
        found[f"announced, other {other}"] = 1
        found[f"same matter, announced, other {other}"] = same
    if is_ended := not new.cues.isdisjoint(_ENDING):
        found["same matter, ended"] = same
    if distance <= 2:
        found[f"just after, other {other}"] = 1
    if found.get("repeats_the_point") and not found["leaves_value"]:
        found[f"{'ends' if is_ended else 'restates'} the point, other {other}"] = 1
    return found


def rival_values(old: Claim, new: Claim) -> list[Rival]:
    """Each value of the old sentence, with a value that could take its place. Figures first."""
    afters = [after for after in new.values if not _is_in(after, old)] if old.values else ()
    pairs = [
        (before, after)
        for before in (old.values if afters else ())
        if not _is_in(before, new) or _is_left(before, new)
        for after in afters
        if before.kind == after.kind or _are_alike(before, after)
    ]
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: (pair[0].kind == "name", pair[0].form != pair[1].form))
    return pairs


def _topics(old: Claim, new: Claim, rarity: Rarity) -> Features:
    shared = old.topic & new.topic
    unshared = old.topic - shared
    beginnings = {term[:4] for term in new.topic - shared}
    found = {
        "shared_fields": math.sqrt(len(old.fields & new.fields)),
        "shared_with_turn": rarity(unshared & new.turn_topic),
        "shared_beginning": not beginnings.isdisjoint([term[:4] for term in unshared]),
    }
    if abs(new.place - old.place) > 1:
        found["shared_with_lead_in"] = rarity(unshared & new.lead_in)
        found["shared_with_old_lead_in"] = rarity((old.lead_in & new.topic) - shared)
    if not shared:
        return found
    # "The travel budget" is not "the food budget", nor "the Atlas launch" "the Atlas review".
    olds, news = list(pairwise(old.terms)), list(pairwise(new.terms))
    heads = {b for a, b in olds if a not in shared} & {b for a, b in news if a not in shared}
    modifiers = {a for a, b in olds if b not in shared} & {a for a, b in news if b not in shared}
    shortest = min(len(old.words), len(new.words))
    return found | {
        "shared": rarity(shared),
        "share_of_old": len(shared) / len(old.topic),
        "share_of_new": len(shared) / len(new.topic),
        "shares_old_subject": old.terms[0] in shared,
        "shares_new_subject": new.terms[0] in shared,
        "shares_old_end": old.words[-1] in new.said,
        "shares_both_ends": old.terms[-1] == new.terms[-1],
        "other_subject": old.terms[0] not in shared and new.terms[0] not in shared,
        "other_modifier": bool(heads),
        "other_head": bool(modifiers),
        "same_start": common_length(old.words, new.words) / shortest,
        "same_end": common_length(reversed(old.words), reversed(new.words)) / shortest,
    }


def _repeats(old: Claim, new: Claim) -> Features:
    """Which values the two sentences have in common, and which each has alone."""
    found: Features = {}
    for name, one, other in (("old", old, new), ("new", new, old)):
        for value in one.values:
            how, kind = "shared" if _is_in(value, other) else "other", _sort(value)
            found[f"{name} {how} {kind}"] = 1
            if one is new and how == "other" and _is_left(value, new):
                found["leaves_another_value"] = 1
            if value is one.values[0] and _opens(value, one):
                found[f"{name} subject {how} {kind}"] = 1
    if repeated := [value for value in old.values if _is_in(value, new)]:
        # A sentence's point is its figure, or else the name that comes after its subject.
        points = [value for value in old.values if value.is_a_figure]
        points = points or [value for value in old.values[-1:] if not _opens(value, old)]
        found["repeats_the_point"] = bool(points) and points[-1] in repeated
        found["repeats_all"] = len(repeated) == len(old.values)
        found["leaves_value"] = any(_is_left(value, new) for value in repeated)
    return found


def _rivalry(rivals: list[Rival]) -> Features:
    found = {f"rival {before.kind}": 1.0 for before, _ in rivals}
    for before, after in rivals[:1]:
        found["rival same_form"] = bool(before.form) and before.form == after.form
        if before.kind != "name":
            found["rival figure"] = 1
            found["rival other_form"] = "" != before.form != after.form != ""
            if before.size and after.size and before.kind != "date":
                found["rival near_size"] = min(before.size / after.size, after.size / before.size)
    return found


def _sort(value: Value) -> str:
    return "figure" if value.is_a_figure else value.kind


def _opens(value: Value, claim: Claim) -> bool:
    """Whether a value stands where a sentence has its subject."""
    return claim.text.find(value.text) <= len("The ") and len(claim.text) > len(value.text) + 9


def _are_alike(before: Value, after: Value) -> bool:
    """Whether values of two kinds could stand for each other, as a bare number can for any."""
    kinds = {before.kind, after.kind}
    if "number" not in kinds:
        return kinds == {"date", "weekday"}
    is_bare = not (before if before.kind == "number" else after).form
    return is_bare and not kinds.isdisjoint(("money", "percent", "time"))


def _is_in(value: Value, claim: Claim) -> bool:
    """Whether a sentence has the value, or a short form of a name, such as a first name."""
    if value.key in claim.said:
        return True
    return value.kind == "name" and (
        claim.said.issuperset(value.key.split())
        or any(f" {each.key} " in f" {value.key} " for each in claim.values if each.kind == "name")
    )


def _is_left(value: Value, claim: Claim) -> bool:
    """Whether the sentence names the value as the one that goes, as after "instead of"."""
    said = claim.text.lower()
    at = said.find(value.text.lower())
    return at > 0 and _LEAVING.search(said, max(at - 24, 0), at) is not None
