"""Whether a request of an agent's loop is valid, and holds the four parts that its step needs."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass

from memdash.conversation.model import Query
from memdash.core import Message
from memdash.dialogue import Dialogue
from memdash.replay.request import Request
from memdash.scoring.coverage import Coverage, squeezed

INVALID = "invalid_request"
# An agent can fetch a value or a source again. It cannot get these back.
IRREPLACEABLE = ("task", "thread")
PARTS = (*IRREPLACEABLE, "values", "source")

_GLIMPSE = 40  # characters of a new result that show that it was not simply cleared


@dataclass(frozen=True, slots=True)
class Lost:
    """What one request lacks: for each part that it lost, the turns that had it."""

    turns: dict[str, list[int]]
    flaw: str | None = None  # why no provider would accept it

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in PARTS if part in self.turns)

    @property
    def to_fetch(self) -> set[int]:
        return {*self.turns.get("values", ()), *self.turns.get("source", ())}


def lost_values(test: Query, missing: Sequence[str]) -> dict[str, list[int]]:
    """The parts that go with a test's missing values. Lines that an edit quotes are its source."""
    gone = [pair for pair in zip(test.needs, test.stood_in, strict=False) if pair[0] in missing]
    quoted = [turn for value, turn in gone if value in test.quotes]
    found = {"values": [turn for _, turn in gone], "source": quoted}
    return {part: turns for part, turns in found.items() if turns}


def lost_in_loop(
    request: Request,
    dialogue: Dialogue,
    answering: Sequence[Message],
    test: Query | None,
    missing: Sequence[str],
    was_valid: bool,
    summarises: Callable[[int], bool] | None = None,
) -> Lost:
    """Checks a request as soon as it is built. `missing` are the test's values that it lacks.

    If the one before it `was_valid`, what the two share is not checked again. A model's summary
    cannot be scored: it is taken to hold the task, the thread and the turns that it `summarises`.
    """
    turns = lost_values(test, missing) if test else {}
    spans = (
        [span for span in test.sources if not (summarises and summarises(span[0]))] if test else []
    )
    sources = [span[0] for span in spans if not _has(request, dialogue, *span)]
    turns["source"] = [*turns.get("source", ()), *sources, *_never_shown(request, answering)]
    if summarises:
        turns = {part: [n for n in each if not summarises(n)] for part, each in turns.items()}
    else:
        turns["task"] = _absent(request, dialogue, dialogue.task)
        turns["thread"] = _absent(request, dialogue, dialogue.thread)
    flaw = flaw_in(request, dialogue, request.shared_length if was_valid else 0)
    return Lost({part: each for part, each in turns.items() if each}, flaw)


def flaw_in(request: Request, dialogue: Dialogue, checked: int = 0) -> str | None:
    """Why a provider would refuse the request. What is wrong with the log itself is let pass."""
    snippets = request.transcript.snippets
    if not request.length:
        return "it is empty"
    first, logged = snippets[0], next(iter(dialogue.messages.values()), None)
    if isinstance(first, Message) and first.turn.role != "user" and first is not logged:
        return "no message of the user's leads it"
    start = max(min(checked, request.length) - 1, 0)
    while start and _is_result(snippets[start]):
        start -= 1
    speaking = None  # the turn whose results may come next
    for message in snippets[start : request.length]:
        if not isinstance(message, Message):
            speaking = None
        elif message.turn.role == "tool":
            if not _follows_its_call(message, speaking, request, dialogue):
                return f"a result of {message.turn.speaker} does not follow its call"
        else:
            speaking = message.turn.number
            if name := message.turn.calls and _unanswered(message, request, dialogue):
                return f"a call of {name} has no result"
    return None


def _is_result(snippet: object) -> bool:
    return isinstance(snippet, Message) and snippet.turn.role == "tool"


def _follows_its_call(
    result: Message, speaking: int | None, request: Request, dialogue: Dialogue
) -> bool:
    number = result.turn.number
    if number not in dialogue.call_of:
        return number in dialogue.messages
    caller, call = dialogue.call_of[number]
    sent = _message(request, caller)
    if not (sent and any(each.id == call.id for each in sent.turn.calls)):
        return False
    return speaking == caller or number in dialogue.late_results


def _unanswered(message: Message, request: Request, dialogue: Dialogue) -> str | None:
    ids = {call.id for call in message.turn.calls}
    for result in dialogue.results_of.get(message.turn.number, ()):
        call = dialogue.call_of[result][1]
        if call.id in ids and request.place_of(result) is None:
            return call.name
    return None


def _absent(request: Request, dialogue: Dialogue, numbers: Set[int]) -> list[int]:
    """The newest of these turns that is in no line, if any is. One is enough to lose the part."""
    for number in sorted(request.lacking(numbers), reverse=True):
        if not _is_in_a_line(dialogue.messages[number].turn.body, request):
            return [number]
    return []


def _has(request: Request, dialogue: Dialogue, number: int, start: int, end: int) -> bool:
    """Whether it holds this span of a result, from wherever, and the call that was answered."""
    sent = _message(request, number)
    if sent and not sent.edited:
        return True
    text = dialogue.messages[number].turn.text[start:end]
    if not (_is_in_a_line(text, request) or _is_in_pieces(text, number, request)):
        return False
    return number not in dialogue.call_of or _is_in_a_line(
        str(dialogue.call_of[number][1]), request
    )


def _never_shown(request: Request, answering: Sequence[Message]) -> Iterator[int]:
    """The results being answered that are cleared before the agent has seen them."""
    for message in filter(_is_result, answering):
        sent = _message(request, message.turn.number)
        if sent is not message and not _is_in_a_line(message.turn.text[:_GLIMPSE], sent or request):
            yield message.turn.number


def _message(request: Request, number: int) -> Message | None:
    place = request.place_of(number)
    sent = None if place is None else request.transcript.snippets[place]
    return sent if isinstance(sent, Message) else None


def _is_in_a_line(text: str, sent: Request | Message) -> bool:
    lines = [sent.text] if isinstance(sent, Message) else sent.transcript.lines[: sent.length]
    return any(text in line for line in reversed(lines))


def _is_in_pieces(text: str, number: int, request: Request) -> bool:
    """Whether passages that cite the turn add up to the text."""
    pieces = [s.text for s in request.messages if number in s.sources and not _is_result(s)]
    if not pieces:
        return False
    whole = squeezed(text)
    coverage = Coverage(whole, (0, len(whole)))
    for piece in pieces:
        coverage.add(squeezed(piece))
    return coverage.share == 1
