"""Lessons that someone says outright: standing instructions and preferences. English cues."""

import re
from typing import NamedTuple

from memdash.core import Turn
from memdash.extract.mood import is_question
from memdash.extract.prose import prose_of
from memdash.extract.statements import gives_advice
from memdash.memories.salience import cue, is_unsure, plain
from memdash.text import sentences, terms

_CLAUSE = r"(?:^|[:;,.] |[—–] ?| - |\b(?:and|but|so|just|please|also) )"
_ORDER = re.compile(
    _CLAUSE + r"(?:never|always|don't|do not|avoid|stop|no more|make sure|be sure|remember|only"
    r"|stay (?:away|clear|out)|steer clear|stick (?:to|with)"
    r"|let's (?:not \w+|never|avoid|always))\b"
)
_STANDING = cue(
    """from now on, from here on, going forward, in (?:the )?future, next time, note to self,
    (?:rule|policy|lesson)(?=:| is| of thumb| learn), as a rule,
    (?:our|my|new|house|company|team|standing|firm|been the) (?:rule|policy),
    (?:keep|bear) in mind, under no circumstances, no exceptions,
    ever again, ever(?=[.!]|$),
    off[ -]limits, off the table, not allowed, forbidden, banned, no-go, must(?:n't)?, by default,
    should(?:n't| not| never| always| only), (?:is|are) (?:never|not) to,
    we (?:don't|do not|won't|will not|never|always|only|avoid|no longer|can't|cannot)"""
)
_PREFERENCE = cue(
    """prefer\\w*, (?:\\w+'d|would) (?:much )?rather, can't (?:stand|bear|eat|have),
    hates?, dislikes?, allergic, allergy, intolerant, insists?, refuses?, not a fan,
    (?:don't|do not|doesn't|does not|never) (?:ever )?(?:want|like|eat|drink|do|take|accept|use),
    (?:wants?|likes?|needs?) (?:all|every|everything|my|our|his|her|their),
    only (?:accepts?|takes?|reads?|opens?|works?)"""
)
_HABIT = cue(
    "always, never, whenever, every time, (?:has|have|needs?) to, i like, ^any\\w*, ^every"
)
_IMPERATIVE = re.compile(
    _CLAUSE + r"(?:use|keep|put|set|send|write|book|leave|give|add|include|check|ask|call|copy|cc"
    r"|skip|treat|address|sign|hold|wait|run|schedule|no)\b(?! me\b)(?P<own> my| our)?"
)
_GENERAL = cue("all, any\\w*, every\\w*, each, unless, because, since, please, when, before")
_FIGURE_OF_SPEECH = cue(
    """never mind, (?:don't|do not) (?:worry|mind|know|think|remember|see|understand|have),
    as always, always (?:good|nice|great|happy|a pleasure), must (?:be|have) (?:been|so|\\w+ing),
    i(?:'\\w+)? (?:\\w+ )?(?:have|need) to, and need to,
    no (?:problem|worries|rush|reply|answer|response), stop by, hold on"""
)
_ONE_OFF = cue("today, tonight, this time, this once, for now, yet, right now")
_SEEKS_ADVICE = cue(
    """should, shall, ought, (?:can|could|may|do|must) (?:i|we), (?:ok|okay|safe|wise|fine) to,
    about to, planning, in mind, to know, watch (?:out|for), careful, advice, advise, recommend\\w*,
    good idea, best way, risks?, risky, prefer\\w*, rules?, lessons?, learn(?:t|ed), avoid,
    tends? to, usually, keeps? \\w+ing, go(?:es)? wrong, expect"""
)
_TO_ITSELF = cue(r"note to self, lesson(?=:| learn), (?:next time|from now on|going forward)\W+i")
_REASON = re.compile(r"(?:\b(?:because|since|otherwise|so that)\b|[;:—–])\s*(.{8,})", re.I)
_MOST_LESSONS = 4  # from one turn
_LEAST_FEEDBACK = 4  # terms; bare praise or complaint teaches nothing
_LONGEST = 20_000  # characters read of any one field


class Statement(NamedTuple):
    text: str
    is_firm: bool  # its cues leave no doubt that it is meant to last


def stated_lessons(turn: Turn) -> list[Statement]:
    """The turn's most lesson-like sentence, and any other outright rules on other subjects.

    A tool's output is data, and what an assistant tells its user is not the user's wish.
    """
    if turn.role == "tool":
        return []
    spoken = "" if speaks_to_user(turn) else turn.text
    found = _statements(spoken) + _statements(turn.feedback or "", is_feedback=True)
    found += _statements(turn.thought or "")
    kept: list[Statement] = []
    for each in sorted(found, key=lambda statement: not statement.is_firm):
        subject = set(terms(each.text))
        is_new = all(subject.isdisjoint(terms(other.text)) for other in kept)
        if not kept or (each.is_firm and is_new):
            kept.append(each)
    return kept[:_MOST_LESSONS]


def speaks_to_user(turn: Turn) -> bool:
    """Whether a turn is an assistant's reply, as against its report or a note to itself."""
    if turn.role == "assistant" and not (turn.action or turn.outcome):
        return not _TO_ITSELF.search(plain(turn.text[:_LONGEST])) or gives_advice(turn)
    return gives_advice(turn)


def seeks_advice(question: str) -> bool:
    """Whether a message asks what to do, or sets a task, as against asking for a fact."""
    is_task = not any(map(is_question, sentences(question)))
    return is_task or bool(_SEEKS_ADVICE.search(plain(question)))


def is_preference(lesson: str) -> bool:
    return bool(_PREFERENCE.search(plain(lesson)))


def reason_in(lesson: str) -> str:
    given = _REASON.search(lesson)
    return given[1] if given else ""


def _statements(text: str, is_feedback: bool = False) -> list[Statement]:
    found = []
    for sentence in sentences(prose_of(text[:_LONGEST])):
        size, words = len(terms(sentence)), _FIGURE_OF_SPEECH.sub("", plain(sentence))
        if not size or is_question(sentence):
            continue
        lasts = size > 1 and not (_ONE_OFF.search(words) or is_unsure(sentence))
        hints = _is_habit(words) or (is_feedback and size >= _LEAST_FEEDBACK)
        is_order = any(each.search(words) for each in (_ORDER, _STANDING, _PREFERENCE))
        if is_order or (hints and lasts):
            found.append(Statement(sentence, is_order and lasts))
    return found


def _is_habit(words: str) -> bool:
    """A bare imperative is a task. It lasts when it is about a whole kind of thing."""
    task = _IMPERATIVE.search(words)
    return bool(_HABIT.search(words) or (task and (task["own"] or _GENERAL.search(words))))
