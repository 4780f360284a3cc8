"""A sentence as clauses: a subject, a verb and what follows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memdash.extract.tokens import Phrase, Token, tags_of
from memdash.extract.verbs import BASE, FORMS, GERUND, PAST

NOUN_PHRASE = re.compile(r"r|[dm]{0,2}[wNn]+(?:s[wNn]*)*")

_AUXILIARIES = {"b": "be", "h": "have", "o": "do"}
# "Says X is Y" and "decided to use X" assert what follows them.
_REPORTING = frozenset(
    "say show confirm note report announce decide agree mean remember hear find know".split()
)
# In the simple past these say how things were, and not what happened.
_STATIVE = frozenset(
    "be have live work own use run lead manage maintain belong depend cost".split()
)
_LEADS_TO_A_VERB = frozenset("decide agree go choose start schedule set mean use".split())


@dataclass(slots=True)
class Clause:
    subject: Phrase
    verb: Token  # its `verb` is "be" for a copula
    rest: Phrase = ()
    passive: bool = False
    negated: bool = False
    ongoing: bool = False
    future: bool = False
    past: bool = False  # the simple past
    perfect: bool = False

    @property
    def aspect(self) -> str:
        """See `Triple.aspect`."""
        if self.past:
            return "over" if self.verb.verb in _STATIVE else "done"
        return "done" if self.perfect else "to come" if self.future or self.ongoing else ""


def clauses(tokens: Phrase) -> Iterator[Clause]:
    for stretch in _split(tokens, "|"):
        yield from _joined(_split(stretch, ","))


def _main_verb(tokens: Phrase) -> int | None:
    """The position of the likeliest finite verb that has a subject before it."""
    best, best_score = None, 0.0
    for index in range(1, len(tokens)):
        if best and tokens[index].tag in "cq" and best_score > 4:
            break  # "X resigned and Y is..." has had its verb
        if (score := _verb_score(tokens, index) - 0.1 * index) > best_score:
            best, best_score = index, score
    return best


def _verb_score(tokens: Phrase, index: int) -> float:
    """How likely a word is to be the verb. Most verbs could as well be nouns."""
    token, before = tokens[index], tokens[index - 1]
    after = tokens[index + 1].tag if index + 1 < len(tokens) else ""
    if before.tag in "dmpscbhox" or token.low == "back":
        return 0
    is_passive = token.verb == "get" and after == "w" and tokens[index + 1].form == PAST
    if token.tag in "bhox" or is_passive or (token.verb in _REPORTING and token.low[-1] == "s"):
        return 9
    if token.tag != "w" or token.form in ("", GERUND):
        return 0
    score = (4.0 if token.low in FORMS else 2.0) + 4 * (before.tag in "r!")
    is_plural = before.low.endswith("s") and (before.tag != "N" or index == 1)
    if token.form == BASE and before.tag not in "r!" and not is_plural:
        score -= 6  # only a plural subject has a verb with no ending
    return score + (before.tag == "N") * 0.7 + (-3 if after in "bhox" else after in "dmNnp")


def _split(tokens: Phrase, tag: str) -> list[Phrase]:
    return [tokens[slice(*part.span())] for part in re.finditer(f"[^{tag}]+", tags_of(tokens))]


def _joined(segments: list[Phrase]) -> list[Clause]:
    """The clauses of comma-separated segments, which may also be asides or the items of a list."""
    found: list[Clause] = []
    named: list[Phrase] = []  # noun phrases that wait for their verb
    for segment in segments:
        if not (bare := segment[segment[0].tag == "c" :]):
            continue
        if named and _opens_with_verb(bare):  # "Ana, our lead, is…"
            bare = (*next((each for each in named[-2:] if each[-1].tag in "Nn"), named[0]), *bare)
        if parsed := _clauses_of(bare):
            found += parsed
        elif found and tags_of(found[-1].rest[-1:]) == "N" and "NcN" in tags_of(segment):
            found[-1].rest += (Token("and", "and", "c"), *segment)  # "A, B and C"
        elif not found and NOUN_PHRASE.fullmatch(tags_of(bare)):
            named.append(bare)
    return found


def _opens_with_verb(tokens: Phrase) -> bool:
    first = tokens[0]
    is_finite = first.tag in "bhox" or (first.low in FORMS and first.form != GERUND)
    return is_finite and (first.tag != "w" or first.form == PAST or _main_verb(tokens) is None)


def _clauses_of(tokens: Phrase) -> list[Clause]:
    if (position := _main_verb(tokens)) is None:
        return []
    clause = _with_verb_group(tokens, position)
    rest = clause.rest
    if clause.verb.verb in _REPORTING and not (clause.negated or clause.passive):
        told = rest[1:] if rest and rest[0].low == "that" else rest
        if told and told[0].tag != "p" and (inner := _clauses_of(told)):
            return inner
    for index, token in enumerate(rest[:-1]):
        if token.low == "and":
            tail = rest[index + 1 :]
            tail = (*clause.subject, *tail) if _opens_with_verb(tail) else tail
            if following := _clauses_of(tail):
                clause.rest = rest[:index]
                return [clause, *following]
    return [clause]


def _with_verb_group(tokens: Phrase, start: int) -> Clause:
    """The clause whose auxiliaries and verbs begin at `start`."""
    first, negated = tokens[start], tokens[start - 1].tag == "!"  # "X no longer uses Y"
    clause = Clause(tokens[: start - negated] or tokens[:1], first, negated=negated)
    clause.past = first.low in ("was", "were", "had", "did") or first.form == PAST
    index, expects = start, "any"
    while index < len(tokens):
        token, ahead = tokens[index], tokens[index + 1 : index + 3]
        if token.tag in "!x":
            clause.negated |= token.tag == "!"
            clause.future |= token.tag == "x"
        elif token.tag in _AUXILIARIES:
            clause.perfect |= token.low == "been"
            clause.ongoing = token.low == "doing"
            expects = _AUXILIARIES[token.tag]
            clause.verb = token._replace(verb=expects, form=BASE)
        elif token.tag == "w" and _continues(token, expects, ahead):
            clause.verb = token if token.verb else token._replace(verb=token.low, form=BASE)
            clause.perfect |= expects == "have"
            clause.ongoing = expects == "be" and token.form == GERUND
            clause.passive = expects == "be" and not clause.ongoing
            if not (expects := _expected_after(token, ahead)):
                index += 1
                break
            index += ahead[0].low == "to"
            clause.negated |= token.verb == "stop" or (token.low == "used" and not clause.passive)
            clause.future |= token.low == "going"
            clause.past &= token.low == "used"  # what was started or stopped still is
        else:
            break
        index += 1
    clause.rest = tokens[index:]
    if clause.rest[1:] and clause.rest[0].low == "no" and clause.verb.verb != "be":
        clause.negated, clause.rest = True, clause.rest[1:]
    return clause


def _continues(token: Token, auxiliary: str, ahead: Phrase) -> bool:
    """Whether a word is the verb that goes with the auxiliary before it."""
    if auxiliary not in ("be", "have"):
        return True
    is_an_adjective = bool(ahead) and ahead[0].tag == "w" and token.low not in FORMS
    is_a_participle = token.form in (PAST, GERUND) or token.low in ("run", "come", "done")
    return is_a_participle and not is_an_adjective and token.low != "missing"


def _expected_after(verb: Token, ahead: Phrase) -> str:
    """How a further verb that carries the meaning would follow: "be", "any", or "" for none."""
    if ahead[1:] and ahead[0].low == "to" and verb.verb in _LEADS_TO_A_VERB:
        return "any" * (ahead[1].low in ("be", "have", ahead[1].verb))
    if ahead and verb.verb == "get" and ahead[0].form == PAST:
        return "be"
    return "any" * bool(ahead and ahead[0].form == GERUND and verb.verb in ("stop", "start"))
