"""A question and its short reply, rewritten as the statement that they make together."""

import re

from memdash.extract.clauses import main_verb
from memdash.extract.tokens import Phrase, Token, tags_of
from memdash.extract.verbs import BASE, GERUND, PAST

_SHORT_ANSWER = re.compile(r"(?:rb)?(p?)(d?w?[Nn]+w?)")
_PREPOSITION_FOR = {"where": "in", "when": "on"}
_OTHER_SIDE = {"you": "i", "your": "my"}


def answered(question: Phrase, reply: Phrase) -> Phrase:
    """Turns "Who owns X?" and "Team Y." into "Team Y owns X". The reply is a name or a figure."""
    short = _SHORT_ANSWER.fullmatch(tags_of(reply))
    if not short or not re.fullmatch("q[^x|,]{2,}", tags_of(question)) or question[0].low == "why":
        return ()
    question = tuple(each._replace(low=_OTHER_SIDE.get(each.low, each.low)) for each in question)
    link = reply[short.start(1) : short.end(1)]
    answer = tuple(each._replace(form="") for each in reply[short.start(2) :])  # surely a name
    if (verb := 1 if question[1].tag in "bho" else main_verb(question)) is None:
        return ()
    first, *rest = question[verb:]
    if first.tag not in "bho" or not rest or rest[0].tag == "p" or rest[0].form in (PAST, GERUND):
        return (*answer, first, *rest)  # the question word was the subject
    if not link and (preposition := _PREPOSITION_FOR.get(question[0].low)):
        link = (Token(preposition, preposition, "p"),)
    has_its_verb = rest[-1].form in ((BASE,) if first.tag == "o" else (PAST, GERUND))
    end = len(rest) - has_its_verb
    return (*rest[:end], first, *rest[end:], *link, *answer) if end else ()
