"""Which sentences of a turn may state a fact. An assistant's advice and options state none."""

import re
from collections.abc import Iterator

from memdash.core import Turn
from memdash.extract.prose import Span, prose_spans

_LONGEST_READ = 20_000  # characters; past this, a turn is a pasted document
_SHORT_REPLY = 400
_LIST_OR_HEADING = re.compile(r"^\s{0,8}(?:[-*+•]|\d+[.)]|#+) ", re.MULTILINE)
_REPORT_CUES = ("I've ", "I’ve ", "I have ", " been ", " now ")
_REPORT = re.compile(
    r"(?:\w+[,:—–-] ?)?(?:I(?:['’]ve| have) (?:\w+ly |now |also )?"
    r"(?!provid|includ|outlin)\w+(?:ed|t) "
    r"|(?:Your|The) [^,:.]{3,60} (?:ha(?:s|ve) (?:now )?been (?:\w+ly )?\w+ed|(?:is|are) now) ?)"
)
# What follows these words is offered or imagined, and not claimed.
_LEAD_IN = re.compile(
    r"\b(?:options?|alternatives?|ideas|suggestions?|possibilities|choices|approaches|ways"
    r"|recommendations?|proposals?|scenarios?|drafts?|examples?|samples?|templates?|versions of"
    r"|could|might|would|either)\b[^.?!]*[:?]\**$",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*(?:for (?:example|instance)|imagine|suppose|pretend|hypothetically|option \w+\b"
    r"|(?:one|another) (?:option|way|idea|approach|possibility)|alternatively)",
    re.IGNORECASE,
)


def is_the_assistant(turn: Turn) -> bool:
    """Whether the speaker is "the assistant". Agents with their own names are read as people."""
    return turn.speaker.lower() in ("assistant", "ai", "bot", "model", "chatgpt", "claude")


def gives_advice(turn: Turn) -> bool:
    """Whether it is an assistant's reply at length, or one with lists or headings."""
    if turn.role != "assistant" and not is_the_assistant(turn):
        return False
    signs = len(turn.text) > _SHORT_REPLY, _LIST_OR_HEADING.search(turn.text) is not None
    return any(signs) if is_the_assistant(turn) else all(signs)


def statements(turn: Turn) -> Iterator[Span]:
    """The spans of the sentences that are worth parsing, questions among them."""
    text = turn.text[:_LONGEST_READ]
    return _reports(text) if gives_advice(turn) else _before_any_offer(text)


def _reports(text: str) -> Iterator[Span]:
    """The sentences in which the agent says what it has done. The rest of the reply is advice."""
    if any(cue in text for cue in _REPORT_CUES) and _REPORT.search(text):
        for start, end in _before_any_offer(text):
            if _REPORT.match(text, start, end) and text[end - 1] != ":":
                yield start, end


def _before_any_offer(text: str) -> Iterator[Span]:
    for start, end in prose_spans(text):
        may_offer = text[end - 1] != "?" or _LIST_OR_HEADING.search(text, end)
        if may_offer and _offers(text[start:end]):
            return
        yield start, end


def _offers(sentence: str) -> bool:
    return bool(_OPENING.match(sentence) or (sentence[-1] in ":?*" and _LEAD_IN.search(sentence)))
