"""A sentence as clauses: a subject, a verb and what follows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memdash.extract.main_verb import REPORTING, main_verb
from memdash.extract.tokens import Phrase, Token, tags_of
from memdash.extract.verbs import BASE, FORMS, GERUND, PAST, PRESENT

NOUN_PHRASE = re.compile(r"r|[dm]{0,2}[wNn]+(?:s[wNn]*)*")
_WHOLE_SUBJECT = re.compile(r"[dm]w+p[dm]?[wNn]+")
_DESCRIBED_NAME = re.compile(r"(?<=.)dw{2,4}(?=N)")
SPEAKER = (Token("I", "i", "r"),)

_LEADS_TO_VERB = frozenset(
    "decide agree go choose opt start begin have mean schedule set expect continue manage "
    "configure use get volunteer".split()
)
_DELEGATING = frozenset(("ask", "get", "hire", "book", "appoint"))
_HAS = Token("has", "has", "h")
_WILL = Token("will", "will", "x")
_STANDING_ORDERS = frozenset(("set", "keep", "put", "assign", "make"))
_LEAD_INS = frozenset(("reminder", "note", "remember", "much", "confirming", "news"))  # + "that"
_ENDS_A_VERB = frozenset(("stop", "quit", "cease"))


@dataclass(slots=True)
class Clause:
    subject: Phrase
    verb: Token  # its `verb` is "be" for a copula
    rest: Phrase
    passive: bool = False
    negated: bool = False
    ongoing: bool = False
    future: bool = False
    past: bool = False  # the simple past
    perfect: bool = False
    topic: Phrase = ()  # a fronted "At X," or "For X,"
    appositions: list[tuple[Phrase, Phrase]] = field(default_factory=list)


def clauses(tokens: Phrase) -> Iterator[Clause]:
    tags = tags_of(tokens)
    if "dww" in tags:
        tags = tags_of(tokens := _by_their_names(tokens))
    if "," not in tags and "|" not in tags:
        yield from _stretch_clauses([tokens] if tokens else [])
        return
    for stretch in _split(tokens, "|"):
        yield from _stretch_clauses(_split(stretch, ","))


def is_noun_phrase(tokens: Phrase) -> bool:
    return NOUN_PHRASE.fullmatch(tags_of(tokens)) is not None


def _by_their_names(tokens: Phrase) -> Phrase:
    """ "A novel called Dune" is Dune."""
    for found in reversed(list(_DESCRIBED_NAME.finditer(tags_of(tokens)))):
        if (
            tokens[found.end() - 1].low in ("called", "named")
            and tokens[found.start()].low != "the"
        ):
            tokens = (*tokens[: found.start()], *tokens[found.end() :])
    return tokens


def _split(tokens: Phrase, tag: str) -> list[Phrase]:
    parts, start = [], 0
    for index, token in enumerate(tokens):
        if token.tag == tag:
            parts.append(tokens[start:index])
            start = index + 1
    return [part for part in (*parts, tokens[start:]) if part]


def _stretch_clauses(segments: list[Phrase]) -> list[Clause]:
    """Joins comma-separated segments: asides, appositions, lists and further clauses."""
    found: list[Clause] = []
    waiting: list[Phrase] = []  # verbless segments before a clause
    for segment in segments:
        joined = segment[0].tag == "c"
        bare = segment[1:] if joined else segment
        if not bare:
            continue
        appositions = []
        named = [each for each in waiting if is_noun_phrase(each)]
        if bare[0].low in ("which", "who") and waiting and waiting[-1][-1].tag == "N":
            named = [_last_noun_phrase(waiting[-1])]
        if bare[0].low in ("which", "who") and (found or named):
            antecedent = named[-1] if named else _last_noun_phrase(found[-1].rest)
            bare = (*antecedent, *bare[1:])
            if named:
                found += _simple_clauses(bare)
                continue
        elif named and _opens_with_verb(bare):
            pair = named[-2:]
            subject = next((each for each in pair if each[-1].tag in "Nn"), pair[0])
            appositions = [(pair[0], pair[1])] if len(pair) > 1 else []
            bare = (*subject, *bare)
        elif waiting and bare[0].tag == "b" and _WHOLE_SUBJECT.fullmatch(tags_of(waiting[0])):
            bare = (*waiting[0], *bare)  # "The venue for X, after much haggling, is Y"
        elif found and (joined or bare[0].form == PAST) and _opens_with_verb(bare):
            bare = (*found[-1].subject, *bare)
        elif not found and _drops_its_subject(bare):
            bare = (*SPEAKER, *bare)
        parsed = [] if named and _is_apposition(bare) else _simple_clauses(bare)
        if parsed:
            parsed[0].appositions += appositions
            topics = (each for each in reversed(waiting) if each[0].low in ("at", "for", "in"))
            parsed[0].topic = parsed[0].topic or next(topics, ())[1:]
            found += parsed
            waiting = []
        elif found and not waiting:
            _attach(found[-1], segment)
        else:
            waiting.append(bare)
    return found


def _is_apposition(tokens: Phrase) -> bool:
    """In "X, the distilled model," the participle describes."""
    forms = {token.form for token in tokens}
    return (
        tokens[0].tag == "d" and is_noun_phrase(tokens) and tokens[-1].tag == "w" and PAST in forms
    )


def _attach(clause: Clause, segment: Phrase) -> None:
    last = _last_noun_phrase(clause.rest)
    if segment[0].tag in "pc":
        clause.rest += segment
    elif last and segment[0].tag == "N" and last[0].tag == "N" and "s" not in tags_of(segment):
        clause.rest += (Token("and", "and", "c"), *segment)
    elif last and (match := NOUN_PHRASE.match(tags_of(segment))) and segment[-1].tag != "r":
        other = segment[: match.end()]
        clause.appositions.append((last, other))
        describes = last[0].low in ("a", "an") or (last[0].tag in "dm" and last[-1].tag == "w")
        if (
            describes
            and other[-1].tag == "N"
            and clause.rest[-1] is last[-1]
            and clause.verb.verb != "be"
        ):
            clause.rest = (*clause.rest[: -len(last)], *other)  # "by a new sponsor, the X Trust"


def _last_noun_phrase(tokens: Phrase) -> Phrase:
    matches = list(NOUN_PHRASE.finditer(tags_of(tokens)))
    return tokens[matches[-1].start() : matches[-1].end()] if matches else ()


def _opens_with_verb(tokens: Phrase) -> bool:
    first = tokens[0]
    if first.tag in "bhox":
        return not first.low.endswith("ing")
    is_finite = first.low in FORMS and first.form != GERUND
    return is_finite and len(tokens) > 1 and (first.form == PAST or main_verb(tokens) is None)


def _drops_its_subject(tokens: Phrase) -> bool:
    """Chat leaves out "I": "Moved the job to Friday". An order reads the same way."""
    first = tokens[0]
    if first.low in _STANDING_ORDERS:
        return tags_of(tokens[1:2]) in ("d", "m", "N") and tokens[1].low not in ("a", "an")
    if first.form != PAST or first.low == first.verb or len(tokens) < 2:
        return False
    return tokens[1].tag in "dmN" or (first.low in FORMS and main_verb(tokens) is None)


def _simple_clauses(tokens: Phrase) -> list[Clause]:
    if tokens[2:] and tokens[0].low in _LEAD_INS and tokens[1].low == "that":
        tokens = tokens[2:]
    counted = tokens[0].low == "are" and re.fullmatch(r"b(nw+)p([dm][wN]+|N+n?)", tags_of(tokens))
    if counted:
        # "There are 42 people on the list" is "the list has 42 people".
        tokens = (*tokens[counted.start(2) :], _HAS, *tokens[1 : counted.end(1)])
    position = main_verb(tokens)
    if position is None:
        return []
    subject = tokens[:position]
    topic: Phrase = ()
    if subject[0].tag == "p":
        phrases = [subject[m.start() : m.end()] for m in NOUN_PHRASE.finditer(tags_of(subject))]
        if len(phrases) < 2 or subject[0].low in ("to", "of"):
            return []
        subject, topic = phrases[-1], phrases[0]
    clause = _with_verb_group(subject, tokens, position)
    clause.topic = topic
    rest = clause.rest
    if (
        clause.verb.verb == "be"
        and [token.low for token in rest[:2]] == ["what", "we"]
        and rest[2:]
    ):
        return _simple_clauses((*rest[1:3], *subject, *rest[3:]))  # "X is what we use for Y"
    asked = re.match("N+(?=p[wb])", tags_of(rest)) if clause.verb.verb in _DELEGATING else None
    if asked and rest[asked.end()].low == "to" and not (clause.negated or clause.passive):
        # "I've asked Bo to run the stall" is "Bo will run the stall".
        return _simple_clauses((*rest[: asked.end()], _WILL, *rest[asked.end() + 1 :]))
    if clause.verb.verb in REPORTING and not clause.negated and not clause.passive:
        told = rest[1:] if rest and rest[0].low in ("that", "me", "us", "out") else rest
        if clause.verb.verb == "tell" and told is rest and tags_of(rest[1:2]) in ("d", "m"):
            told = rest[1:]  # "told sales the batch is..."
        if told and told[0].tag != "p" and (inner := _simple_clauses(told)):
            return inner
    for index, token in enumerate(rest[:-1]):
        if token.tag == "c" and (index or clause.verb.form in (PAST, PRESENT)):
            tail = rest[index + 1 :]
            is_bare = tail[0].low in ("be", tail[0].verb) and tail[0].form != PAST
            if tail[0].form == PRESENT and subject[0].low in ("i", "we") and _opens_with_verb(tail):
                continue  # "we agreed on calls and visits"
            if is_bare and _opens_with_verb(tail) and not _takes_bare_verbs(clause):
                continue  # a noun, or one more infinitive: "the love and support for"
            if following := _simple_clauses(
                (*clause.subject, *tail) if _opens_with_verb(tail) else tail
            ):
                clause.rest = rest[:index]
                return [clause, *following] if token.low != "or" else [clause]
    return [clause]


def _takes_bare_verbs(clause: Clause) -> bool:
    is_infinitive = any(token.low == "to" for token in clause.rest)
    return clause.verb.form == BASE and clause.verb.tag == "w" and not is_infinitive


def _with_verb_group(subject: Phrase, tokens: Phrase, start: int) -> Clause:
    clause = Clause(subject, tokens[start], ())
    if subject[-1].tag == "!":  # "X no longer uses Y"
        clause.subject, clause.negated = subject[:-1], True
    clause.past = tokens[start].low in ("was", "were", "had", "did") or tokens[start].form == PAST
    index, after_be = start, False
    while index < len(tokens):
        token, ahead = tokens[index], tokens[index + 1 : index + 3]
        index += 1
        if token.tag == "!":
            clause.negated = True
        elif token.tag == "x":
            clause.future = True
        elif token.tag in "bho":
            base = {"b": "be", "h": "have", "o": "do"}[token.tag]
            clause.verb = token._replace(verb=base, form=PAST if token.low == "done" else BASE)
            after_be = token.tag == "b"
        elif _continues_group(token, ahead, clause.verb, index - 1 == start or clause.future):
            clause.perfect |= clause.verb.tag == "h" or clause.verb.low == "been"
            clause.verb = token if token.verb else token._replace(verb=token.low, form=BASE)
            clause.passive = after_be and token.form in (PAST, BASE, "")
            clause.ongoing = after_be and token.form == GERUND
            skip = _linking_words(clause, ahead)
            if skip is None:
                break
            index += skip
            if clause.past and token.low != "used":  # what was started or stopped still is
                clause.past, clause.perfect = False, True
            clause.future |= token.low == "going"
            after_be, start = token.verb == "get", index
        elif token.low == "to" and clause.verb.tag in "hb" and ahead and _is_base(ahead[0]):
            clause.verb, start = clause.verb._replace(tag="x"), index
        else:
            index -= 1
            break
    clause.rest = tokens[index:]
    if clause.verb.verb == "remain":
        clause.verb = Token("is", "is", "b", "be", BASE)
    has_none = clause.rest[1:] and clause.rest[0].low == "no" and clause.verb.verb != "be"
    if has_none and subject[0].tag != "r":  # "I have no objection" is small talk
        clause.negated, clause.rest = True, clause.rest[1:]
    return clause


def _is_base(token: Token) -> bool:
    return token.low in ("be", "have", token.verb)


def _continues_group(token: Token, ahead: Phrase, auxiliary: Token, is_first: bool) -> bool:
    if token.tag != "w":
        return False
    if auxiliary.verb == "be" and auxiliary.tag == "b":
        if token.low in ("run", "done"):
            return True
        # "is balanced accuracy" has an adjective, not a verb.
        modifies = bool(ahead) and ahead[0].tag == "w" and token.low not in FORMS
        return token.form in (PAST, GERUND) and not modifies and token.low != "missing"
    if auxiliary.tag == "h":
        return token.form == PAST or token.low in ("run", "come", "become")
    return is_first or auxiliary.tag == "o"


def _linking_words(clause: Clause, ahead: Phrase) -> int | None:
    """How many words to pass to reach a further verb that carries the meaning, if one does."""
    verb = clause.verb
    if not ahead:
        return None
    if ahead[0].low == "to" and len(ahead) > 1 and verb.verb in _LEADS_TO_VERB:
        if not _is_base(ahead[1]):
            return None
        clause.negated |= verb.low == "used" and not clause.passive
        return 1
    if verb.verb == "get" and ahead[0].form == PAST:
        return 0
    if ahead[0].form == GERUND and verb.verb in (*_ENDS_A_VERB, "start", "begin", "keep"):
        clause.negated |= verb.verb in _ENDS_A_VERB
        return 0
    return None
