"""How an episode ended, from its outcome and feedback or else from its text. English cues."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from memdash.core import Turn
from memdash.extract.mood import is_question
from memdash.memories.salience import cue, is_unsure, names, plain
from memdash.text import sentences, terms, words

_BAD_WORDS = """fail(?:s|ed|ing|ures?)?, errors?, errored, crash\\w*, broke, broken, timed? ?outs?,
    rejected, refused, declined, denied, bounced, rolled back, reverted, aborted, cancell?ed,
    complain\\w*, wrong, mistakes?, missed, lost, stuck, hung, stalled, corrupt\\w*, damaged,
    ruined, unhappy, annoyed, angry, upset, disappoint\\w*, unacceptable, unsuccessful, invalid,
    unable, outage, exception, problems?, bad(?:ly)?, poor(?:ly)?, negative, thumbs down, incorrect,
    couldn't, could not, too (?:\\w+) (?:again|for), had to (?:be )?re\\w+"""
_GOOD_WORDS = """succe(?:ss|ssful|ssfully|eded|ed), pass(?:ed|es)?, work(?:ed|s), ok(?:ay)?, fine,
    good, great, perfect, healthy, accepted, approved, completed?, delivered, resolved, signed,
    booked, replied, paid, on time, smooth(?:ly)?, clean(?:ly)?, happy, pleased, loved, thanks,
    positive, thumbs up, went through, went well"""
_BAD = cue(_BAD_WORDS)
_GOOD = cue(_GOOD_WORDS)
_NOT = r"(?:no|not|never|without|zero|0|nothing|\w+n't)"
_NOT_BAD = cue(rf"{_NOT} (?:\w+ )?(?:{_BAD.pattern}|issues?)".replace(",", ""))
_NOT_GOOD = cue(
    rf"{_NOT} (?:\w+ )?{_GOOD.pattern}, (?:did|does|would)(?: not|n't) (?:work|arrive|open|load)"
)
# In running text most good words are only politeness.
_GOOD_IN_TEXT = cue(
    "succe(?:ssfully|eded), passed, worked, accepted, went (?:through|well|fine|smoothly)"
)
_REFERS_BACK = cue("it, that, this, they, those, he, she, no, nope")
_ADDRESSES_USER = cue("you, your")
_COMMENT = re.compile(r"^\w+ly, ")  # "Unfortunately, " tells how it went, not what was tried
_JSON_KEY = re.compile(r'"\w+":')

_OPENING, _FIRST_WORDS = 120, 3  # the characters read of a call or result; the words that judge it
_LONGEST_REPORT = 500  # characters; a longer reply speaks of errors without having made one
_RARE = 2  # an outcome's word is rare until it has been seen more often than this
_RARE_SHARE = 0.02
_PRACTISED = 5
_MOST_TERMS = 60
_SETTLED = 10  # outcomes seen before one can be called unusual


class Result(Enum):
    NONE = "none"  # no outcome was reported
    FINE = "fine"
    FAILURE = "failure"
    UNUSUAL = "unusual"  # no cue says how it went, but outcomes here rarely read like this

    @property
    def is_setback(self) -> bool:
        return self in (Result.FAILURE, Result.UNUSUAL)


@dataclass(frozen=True, slots=True)
class Attempt:
    turns: tuple[Turn, ...]  # in plain chat, the deed and then the reaction to it
    situation: frozenset[str]  # the terms of what was tried
    result: Result = Result.NONE
    report: str = ""  # what came of it


class OutcomeReader:
    """Learns what outcomes usually say, so that an odd one stands out in any vocabulary."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._tries: Counter[str] = Counter()
        self._reports = 0
        self._usual = 0
        self._uses_tools = False
        self._previous: Attempt | None = None

    def read(self, turn: Turn) -> Attempt:
        """What was tried and how it went, which may take this turn and the one before to tell."""
        previous, own = self._previous, self._read_alone(turn)
        self._previous = own
        if previous and _reacts(own, previous):
            return Attempt((*previous.turns, turn), previous.situation, own.result, own.report)
        return own

    def _read_alone(self, turn: Turn) -> Attempt:
        situation = " ".join(filter(None, (turn.text, turn.action, turn.thought)))
        report = " ".join(filter(None, (turn.outcome, turn.feedback)))
        self._uses_tools |= bool(turn.calls)
        if not report and self._uses_tools:
            return _of_tool_use(turn)
        if not report:
            # A refusal or an apology to the user is full of bad words, and reports no attempt.
            is_reply = turn.role == "assistant" and (
                len(turn.text) > _LONGEST_REPORT or _ADDRESSES_USER.search(plain(turn.text))
            )
            return _attempt(turn, situation) if is_reply else _from_text(turn, situation)
        ending = turn.outcome or report
        found = set(terms(ending)).difference(*map(terms, names(ending)))
        counts = [self._seen[term] for term in found]
        rare = max(_RARE, self._reports * _RARE_SHARE)
        odd = sum(count <= rare for count in counts) > 0.6 * len(counts)
        result = Result.FAILURE if went_wrong(report) else Result.FINE
        # The first outcomes of a new kind of action are new, not odd.
        self._tries[kind_of_action(turn)] += 1
        practised = self._tries[kind_of_action(turn)] > _PRACTISED
        settled = practised and self._usual >= max(_SETTLED, self._reports / 2)
        if result is Result.FINE and odd and settled and not _GOOD.search(plain(report)):
            result = Result.UNUSUAL
        self._seen.update(found)
        self._reports += 1
        self._usual += not odd
        return _attempt(turn, situation, result, report)


def kind_of_action(turn: Turn) -> str:
    return "".join(words(turn.action or "")[:1])


def went_wrong(report: str) -> bool:
    harmless = _NOT_BAD.sub("ok", plain(report))
    return bool(_BAD.search(harmless) or _NOT_GOOD.search(harmless))


def _attempt(turn: Turn, tried: str, result: Result = Result.NONE, report: str = "") -> Attempt:
    return Attempt((turn,), frozenset(terms(tried)[:_MOST_TERMS]), result, report)


def _reacts(own: Attempt, previous: Attempt) -> bool:
    """Whether a turn only reports how the one before it went."""
    turn, before = own.turns[0], previous.turns[0]
    if own.result is Result.NONE or turn.action or turn.outcome or turn.session != before.session:
        return False
    if previous.result.is_setback or previous.result is own.result:
        return False
    if turn.role == "tool":
        return before.role != "tool"
    return len(own.situation) < 3 or bool(_REFERS_BACK.match(plain(turn.text)))


def _of_tool_use(turn: Turn) -> Attempt:
    """Where an agent has tools, its attempts are its calls, and only their results tell of them.

    A result that went wrong says so at once. Further down, "error" is just a word in a file.
    """
    if turn.role != "tool":
        tried = (
            f"{call.name} {_JSON_KEY.sub('', call.arguments)[:_OPENING]}" for call in turn.calls
        )
        return _attempt(turn, " ".join(tried))
    opening = turn.text.lstrip()[:_OPENING].partition("\n")[0]
    failed = went_wrong(" ".join(opening.split()[:_FIRST_WORDS]))
    return _attempt(turn, turn.speaker, Result.FAILURE if failed else Result.NONE, opening * failed)


def _from_text(turn: Turn, text: str) -> Attempt:
    """The outcome that running text reports.

    The situation leaves out the cue, or else "failed" would explain every failure.
    """
    stated = " ".join(
        _COMMENT.sub("", part)
        for part in sentences(text)
        if not (is_question(part) or is_unsure(part))
    )
    masked = _NOT_BAD.sub(lambda found: "worked".ljust(len(found.group())), plain(stated))
    original = stated if len(masked) == len(stated) else masked
    bad = _BAD.search(masked) or _NOT_GOOD.search(masked)
    if found := bad or _GOOD_IN_TEXT.search(masked):
        before, after = original[: found.start()], original[found.end() :]
        situation = before if len(terms(before)) > 1 else f"{before} {after}"
        result = Result.FAILURE if bad else Result.FINE
        return _attempt(turn, situation, result, original[found.start() :])
    return _attempt(turn, stated)
