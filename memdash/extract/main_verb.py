"""Finds a clause's verb among words that could as well be nouns."""

from itertools import pairwise

from memdash.english.plurals import IRREGULAR_PLURALS
from memdash.extract.tokens import Phrase, is_name, tags_of
from memdash.extract.verbs import BASE, FORMS, GERUND, PAST, PRESENT

_PLURAL_PRONOUNS = frozenset(("i", "we", "you", "they"))
# "says X is Y" and "decided to use X" assert what follows them.
REPORTING = frozenset(
    "say show confirm note report announce decide agree mean remember hear tell find learn "
    "mention know state realise realize turn".split()
)


def main_verb(tokens: Phrase) -> int | None:
    """The position of the likeliest finite verb that has a subject before it."""
    best, best_score = None, 0.0
    in_relative = False
    for index in range(1, len(tokens)):
        if tokens[index].tag == "q":
            in_relative = True
            continue
        if (
            tokens[index].tag == "c"
            and best
            and best_score > 4
            and _is_complete(tokens, best, index)
        ):
            break  # "X resigned and Y is..." has had its verb
        if (
            tokens[index].low in ("we", "i")
            and tokens[0].low == "the"
            and tokens[index - 1].tag == "w"
        ):
            in_relative = True  # "the venue we booked is..."
            continue
        score = _verb_score(tokens, index) - 0.1 * index
        if score > 0 and in_relative:
            in_relative, score = False, 0.0  # this one belongs to the relative clause
        if score > best_score:
            best, best_score = index, score
        if score > 5.5:
            break
    return best


def _is_complete(tokens: Phrase, verb: int, end: int) -> bool:
    return tokens[verb].form == PAST or (tokens[verb].form == PRESENT and end > verb + 1)


def _verb_score(tokens: Phrase, index: int) -> float:
    token, before = tokens[index], tokens[index - 1]
    after = tokens[index + 1].tag if index + 1 < len(tokens) else ""
    ends_a_subject = (before.low == "this" and token.tag != "w") or (
        before.low in ("up", "down") and tokens[index - 2].tag == "b"
    )
    if before.tag in "dmpscbhox" and not ends_a_subject:
        return 0
    if token.tag in "bhox":
        return 9
    if index == 1 and before.tag == "N" and token.form == PRESENT and after == "d":
        return 5  # "Nora coxes the boat"
    if index == 1 and before.form == PAST and before.low != before.verb and before.low in FORMS:
        return 0
    if token.verb == "get" and tags_of(tokens[index + 1 : index + 2]) == "w":
        return 9 if tokens[index + 1].form == PAST else 4
    if token.verb in REPORTING and token.form != BASE and after in ("d", "r", "N", "m", "q"):
        return 9 if token.low in ("says", "said", "shows", "confirms") else 4.5
    if token.tag != "w" or token.form in ("", GERUND):
        # Any word between "we" and an object is a verb.
        return 5 if token.tag == "w" and before.low in ("i", "we", "they") and after else 0
    score = 4.0 if token.low in FORMS else 2.0
    if token.form == BASE:
        score -= (
            0
            if _follows_a_plural(tokens, index, after)
            else 2.5
            if is_name(before) and after in "dmN"
            else 6
        )
    if token.form == PRESENT and index + 1 < len(tokens) and tokens[index + 1].low == "of":
        return 0
    if before.tag == "r":
        return score + 4
    return score + (before.tag == "N") * 0.7 + (-3 if after in "bhox" else after in "dmNnp")


def _follows_a_plural(tokens: Phrase, index: int, after: str) -> bool:
    """Only then can a word with no ending be the verb."""
    subject, before = tokens[:index], tokens[index - 1]
    if before.low in _PLURAL_PRONOUNS or before.low in IRREGULAR_PLURALS or before.tag == "!":
        return True
    if any(each.tag == "c" or each.text == "&" for each in subject):
        return True
    if index > 1 and before.tag == "N" and tokens[index - 2].low == "the":
        return False  # "the Atlas launch"
    if index > 1 and before.form == PRESENT and before.low in FORMS and subject[-2].tag == "N":
        return False  # "Marlin lacks support"
    has_a_plural_head = any(a.low.endswith("s") and b.tag == "p" for a, b in pairwise(subject))
    return before.low.endswith("s") or (after in ("p", "d") and has_a_plural_head)
