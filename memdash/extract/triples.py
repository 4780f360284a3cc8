"""The triples that a sentence's clauses assert, less those that are not worth keeping."""

import re
from collections.abc import Iterator

from memdash.english.plurals import is_plural
from memdash.extract.actions import action_triples
from memdash.extract.clauses import clauses
from memdash.extract.frame import Argument, Frame, Triple, predicate
from memdash.extract.phrases import Referents, Thing
from memdash.extract.register import is_plain
from memdash.extract.states import state_triples
from memdash.extract.timing import aspect_of
from memdash.extract.tokens import Phrase, tags_of
from memdash.extract.whole import made_whole
from memdash.extract.worth import worth_keeping

_ADDRESS = re.compile(r"(?:^|(?<=N),)N(?=[,|]|$)")


def triples_of(tokens: Phrase, referents: Referents, is_loose: bool) -> list[Triple]:
    """Also tells `referents` who and what took part, for the pronouns that follow."""
    found = []
    for clause in clauses(_without_the_addressee(tokens, referents)):
        frame = Frame(clause, referents)
        kept: list[Triple] = []
        for triple in _asserted(frame):
            if worth_keeping(triple, clause, referents.uses_capitals):
                whole = made_whole(triple, clause, kept)
                # "Made props for X" need not also be said as MADE "props for X".
                if whole and not any(
                    triple.object.text.split()[-1].upper() in each.predicate for each in kept
                ):
                    kept.append(whole)
        for aside in _in_apposition(frame) if clause.appositions else ():
            if worth_keeping(aside, clause, referents.uses_capitals):
                kept.append(aside)
        if is_loose:
            kept = [each for each in kept if is_plain(each, clause, referents)]
        if kept and kept[0].predicate != "STATUS":
            _remember_ends(frame, kept[0])
        else:
            _remember_participants(frame)
        referents.topics.update([each.subject.text for each in kept])
        found += kept
    referents.meet_relatives(tokens)
    return found


def _without_the_addressee(tokens: Phrase, referents: Referents) -> Phrase:
    """The "Mel" of "I went to Porto, Mel" is neither a place nor another word for one."""
    tags = tags_of(tokens)
    if "," not in tags and tags[:2] not in ("N", "N|"):
        return tokens
    for found in reversed(list(_ADDRESS.finditer(tags))):
        if referents.is_present(Thing(tokens[found.end() - 1].text)):
            tokens = (*tokens[: found.start()], *tokens[found.end() :])
    return tokens


def _asserted(frame: Frame) -> Iterator[Triple]:
    read = state_triples if frame.verb in ("be", "become") else action_triples
    aspect = aspect_of(frame.clause)
    for subject in frame.subjects():
        for start, relation, end, negated, _ in read(frame, subject):
            yield Triple(start, relation, end, negated != frame.clause.negated, aspect)


def _in_apposition(frame: Frame) -> Iterator[Triple]:
    referents = frame.referents
    for pair in frame.clause.appositions:
        name, description = sorted(pair, key=lambda phrase: phrase[-1].tag not in "Nn")
        named, described = referents.thing(name), referents.thing(description)
        is_a_name = all(token.tag in "dNn" for token in name)
        if (
            not (named and named.named and is_a_name)
            or named.is_measure
            or referents.is_present(named)
        ):
            continue
        if (
            not described
            or description[-1].tag != "w"
            or (" " in named.text and named.text.count(" ") > 2)
        ):
            continue
        is_a_code = any(map(str.isdigit, named.text))
        if owned := frame.possessed(Argument("", description, ())):
            if not is_plural(description[-1].low):
                yield Triple(owned[0], predicate("has", owned[1]), named)
        elif description[0].tag == "m" or (described.definite and is_a_code):
            yield Triple(described, "IS", named)
        elif described.definite:  # "Quince, the bike shop" is one bike shop of many
            yield Triple(named, "IS_A", described)


def _remember_ends(frame: Frame, triple: Triple) -> None:
    ends = triple.subject, triple.object
    # After "the primary is X", "it" is X.
    introduces = frame.verb == "be" and "_" not in triple.predicate
    is_agent = triple.predicate.endswith(("_BY", "ASSIGNED_TO"))
    doer = ends[1] if introduces or is_agent else ends[0]
    frame.referents.remember(*(reversed(ends) if introduces else ends), doer=doer)


def _remember_participants(frame: Frame) -> None:
    things = [thing for each in (*frame.about, *frame.arguments[:1]) for thing in each.things]
    owned = frame.about and "s" in frame.about[0].tags and frame.possessed(frame.about[0])
    if owned:  # "Bo's licence has lapsed, so he..."
        frame.referents.remember(*things, owned[0], doer=owned[0])
    else:
        frame.referents.remember(*things, doer=next(iter(frame.subjects()), None))
