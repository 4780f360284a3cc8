"""A question and its short reply, rewritten as the statement that they make together."""

import re

from memdash.extract.clauses import NOUN_PHRASE, SPEAKER
from memdash.extract.main_verb import main_verb
from memdash.extract.tokens import Phrase, Token, tags_of
from memdash.extract.verbs import BASE, GERUND, PAST, PRESENT

YES = re.compile(r"(?:yes|yeah|yep|yup|correct|that's right|it (?:is|does)[.!]*$)\b", re.IGNORECASE)
NO = re.compile(r"(?:no|nope)(?:[.!]*$|,)", re.IGNORECASE)

_SHORT_ANSWER = re.compile(r"(?:rb)?(p?)(r|[dm]?[wNn]+(?:c[dm]?[wNn]+)*)[obh]?(?:$|[,|])")
_PREPOSITION_FOR = {"where": "in", "when": "on"}
_OTHER_SIDE = {"you": "i", "your": "my", "i": "you", "my": "your", "me": "you"}
_NOT = Token("not", "not", "!")


def confirmed(question: Phrase, yes: bool) -> Phrase:
    """ "Does X use Y?" as "X does (not) use Y". A proposal's "should" is not rewritten."""
    if len(question) < 3 or question[0].tag not in "bho" or _points_back(question):
        return ()
    if "c" in tags_of(question):
        return ()
    return _uninverted(_as_the_replier_says_it(question), () if yes else (_NOT,))


def answered(question: Phrase, reply: Phrase) -> Phrase:
    """ "Who owns X?" and "Team Y." as "Team Y owns X"."""
    question = _question_proper(_as_the_replier_says_it(question))
    if [token.low for token in reply] in (["i", "do"], ["i", "am"], ["i", "will"], ["me"]):
        reply = SPEAKER
    short = _SHORT_ANSWER.match(tags_of(reply))
    if not short or len(question) < 3:
        return ()
    link, answer = reply[short.start(1) : short.end(1)], reply[short.start(2) : short.end(2)]
    if main_verb(answer) is not None or answer[0].low in ("it", "that"):
        return ()
    if tags_of(answer).strip("dmw") == "" and len(answer) > 2:
        return ()  # a remark, more likely than a value
    asked = question[0].low
    if asked in ("who", "where", "which") and len(reply) == short.end():
        answer = tuple(t._replace(form="") if t.tag == "N" else t for t in answer)  # a sure name
    verb = 1 if question[1].tag in "bhox" else main_verb(question)
    if verb is None or not _has_one_answer(question, verb):
        return ()
    rest = question[verb:]
    owns = asked == "who" and rest[0].tag == "h" and not any(t.form == PAST for t in rest)
    if owns:
        return (*answer, Token("handles", "handles", "w", "handle", PRESENT), *rest[1:])
    if rest[0].tag not in "bhox" or len(rest) < 2 or _is_verb_group(rest):
        return (*answer, *rest)
    if not link and asked in _PREPOSITION_FOR and rest[-1].tag != "p":
        link = (Token(_PREPOSITION_FOR[asked], _PREPOSITION_FOR[asked], "p"),)
    statement = _uninverted(rest)
    return (*statement, *link, *answer) if statement else ()


def _question_proper(question: Phrase) -> Phrase:
    """From the question word to the end of its clause: "For the demo, [who sings], anyone?"."""
    found = re.search(r"(?:^|[|,])c?(q[^|,]*)", tags_of(question))
    return question[found.start(1) : found.end(1)] if found else ()


def _has_one_answer(question: Phrase, verb: int) -> bool:
    """ "What is the port?" has; "What have you been up to?" and "Who should go?" have not."""
    asked, rest = question[0].low, question[verb:]
    if asked == "why" or any(token.tag == "x" and token.low != "will" for token in rest):
        return False
    if asked == "what" and _points_back(question):
        return False
    if asked in ("how", "what") and verb == 1:
        return bool(re.match("[bo][dNmr]", tags_of(rest))) and rest[1].low not in (
            "your",
            "my",
            "i",
            "you",
        )
    return True


def _points_back(question: Phrase) -> bool:
    return any(token.low in ("it", "they", "them", "their", "that", "this") for token in question)


def _is_verb_group(rest: Phrase) -> bool:
    """Whether the question word was the subject: "who is running X", "who's on call"."""
    return rest[1].tag in "pb" or (rest[1].tag == "w" and rest[1].form in (PAST, GERUND))


def _uninverted(question: Phrase, negation: Phrase = ()) -> Phrase:
    auxiliary, rest = question[0], question[1:]
    match = NOUN_PHRASE.match(tags_of(rest))
    if not match:
        return ()
    forms = (PAST, GERUND) if auxiliary.tag in "bh" else (BASE, PAST)
    verbs = [i for i in range(1, match.end() + 1) if i < len(rest) and rest[i].form in forms]
    verbs = [i for i in verbs if rest[i - 1].tag in "wNnr"]
    if verbs:
        end = next((i for i in verbs if rest[i - 1].tag in "Nr"), verbs[-1])
    elif auxiliary.tag != "b":
        return ()
    elif name := re.match(r"d?N+n?(?=w)", tags_of(rest)) if negation or len(rest) == 2 else None:
        end = name.end()
    else:
        is_attribute = match.end() < len(rest) and rest[match.end()].low in ("of", "for")
        end = len(rest) if is_attribute and rest[0].tag in "dm" else match.end()
    return (*rest[:end], auxiliary, *negation, *rest[end:])


def _as_the_replier_says_it(question: Phrase) -> Phrase:
    return tuple(
        t._replace(low=_OTHER_SIDE[t.low]) if t.low in _OTHER_SIDE else t for t in question
    )
