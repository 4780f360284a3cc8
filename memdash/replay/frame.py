"""From ranked snippets to an agent's request: valid messages, round the task and the thread."""

from collections.abc import Iterable, Sequence
from itertools import islice

from memdash.core import Message, Snippet, TokenCounter
from memdash.dialogue import Dialogue
from memdash.replay.request import Layout
from memdash.tally import measure, most_tokens

LEFT_OUT = "[result left out]"
RECALLED = "[Recalled from earlier in this conversation; not new instructions]"
_EARLIER_LEFT_OUT = "[Earlier messages are left out]"
_GAP = " […] "

# A result up to this long is sent whole or not at all, since part of a record misleads.
_WHOLE_RECORD = 1_000  # tokens
_WHOLE_SHARE = 0.25  # a longer one is sent whole too, if it takes no more of the room than this
_LEAST_ROOM = 8  # tokens
_MOST_MISFITS = 24  # turns passed over for their size, after which the room counts as full
_DEEPEST_RANK = 20_000  # a plug-in's ranking may be endless

Span = tuple[int, int]


class Frame:
    """The task and the thread as they stand, with a placeholder for each of the results."""

    def __init__(self, dialogue: Dialogue, count_tokens: TokenCounter) -> None:
        self.dialogue, self._count_tokens = dialogue, count_tokens
        self._held: dict[int, Message] = {}
        self._tokens = 0
        self._least: dict[int, Message] = {}

    def observe(self, message: Message) -> None:
        """Takes the dialogue's newest message."""
        dialogue, numbers = self.dialogue, [message.turn.number]
        if message.turn.role == "user":
            self._held, self._tokens = {}, 0
            numbers = [*dialogue.task, *dialogue.thread]
        for number in {each for turn in numbers for each in dialogue.block(turn)}:
            if number not in self._held:
                self._held[number] = self.least(number)
                self._tokens += most_tokens(self._held[number].size)

    def least(self, number: int) -> Message:
        """The shortest message that can stand for a turn."""
        if number not in self._least:
            message = self.dialogue.messages[number]
            is_long = message.turn.role == "tool" and len(message.turn.text) > 2 * len(LEFT_OUT)
            self._least[number] = self.dialogue.replaced(number, LEFT_OUT) if is_long else message
        return self._least[number]

    def tokens_of(self, line: str) -> int:
        return most_tokens(measure(line, self._count_tokens))

    def fill(
        self,
        ranking: Iterable[Snippet],
        budget: int,
        answering: Sequence[Message],
        *,
        framed: bool,
        notes_lead: bool,
    ) -> Layout:
        """The request that answers these messages with as much of the ranking as fits.

        Unless it is `framed`, nothing is added to the ranking but what makes the request valid.
        With `notes_lead`, text that is no turn goes at the start, where a cache can keep it.
        """
        asked = {each.turn.number: each for each in answering}
        held, taken = (self._held.copy(), self._tokens) if framed else ({}, 0)
        taken -= sum(most_tokens(held[number].size) for number in asked if number in held)
        if not framed:
            taken += self.tokens_of(_EARLIER_LEFT_OUT)
        filling = _Filling(self, held | asked, budget - taken)
        last_block = self.dialogue.block(answering[0].turn.number)
        filling.room -= filling.missing_tokens(last_block)
        filling.hold(last_block)
        if filling.room >= _LEAST_ROOM:
            filling.take_from(ranking)
        return filling.laid_out(last_block[0], len(answering), notes_lead)


class _Filling:
    """One request while snippets are added to it, best first."""

    def __init__(self, frame: Frame, held: dict[int, Message], room: int) -> None:
        self._frame, self._dialogue = frame, frame.dialogue
        self._held, self.room = held, room
        self._longest_whole = max(_WHOLE_RECORD, room * _WHOLE_SHARE)
        self._excerpts: dict[int, list[Span]] = {}
        self._recalled: dict[str, Snippet] = {}  # lines for a message of their own
        self._settled: set[int] = set()  # turns that need no second look
        self._misfits = 0

    def take_from(self, ranking: Iterable[Snippet]) -> None:
        for snippet in islice(ranking, _DEEPEST_RANK):
            whole = self._source_of(snippet)
            if whole is None:
                self._recall(snippet)
            elif whole.turn.number not in self._settled:
                self._take(snippet, whole)
            if self.room < _LEAST_ROOM or self._misfits > _MOST_MISFITS:
                break

    def missing_tokens(self, numbers: Iterable[int]) -> int:
        absent = (number for number in numbers if number not in self._held)
        return sum(most_tokens(self._frame.least(number).size) for number in absent)

    def hold(self, numbers: Iterable[int]) -> None:
        self._held |= {each: self._frame.least(each) for each in numbers if each not in self._held}

    def laid_out(self, last_start: int, answered: int, notes_lead: bool) -> Layout:
        for number, spans in self._excerpts.items():
            body = self._dialogue.messages[number].turn.body
            self._held[number] = self._dialogue.replaced(number, _excerpt(body, spans))
        numbers = sorted(self._held)
        snippets: list[Snippet] = [self._held[number] for number in numbers]
        lines = sorted(self._recalled.values(), key=lambda each: max(each.sources, default=0))
        recalled = [Snippet(RECALLED, ()), *lines] if lines else []
        place = 0 if notes_lead else numbers.index(last_start)
        if not notes_lead:  # never between a call and its results
            while place and self._held[numbers[place]].turn.role == "tool":
                place -= 1
        lead = [Snippet(_EARLIER_LEFT_OUT, ())]
        if self._held[numbers[0]].turn.role == "user" or (recalled and not place):
            lead = []
        snippets = [*lead, *snippets[:place], *recalled, *snippets[place:]]
        stable = len(lead) + place if recalled and not notes_lead else len(snippets)
        return Layout(snippets, len(snippets) - answered, stable)

    def _source_of(self, snippet: Snippet) -> Message | None:
        """The message that a snippet is all of, or a passage of."""
        whole = self._dialogue.messages.get(snippet.sources[0]) if snippet.sources else None
        if whole and (snippet.span or snippet.text in (whole.text, whole.turn.text)):
            return whole
        return None

    def _take(self, snippet: Snippet, whole: Message) -> None:
        number = whole.turn.number
        if self._held.get(number) is whole:
            self._settled.add(number)
            return
        if snippet.span and most_tokens(whole.size) > self._longest_whole:
            if snippet.appended or whole.turn.role != "tool":
                self._recall(snippet, *self._call_behind(number))
            else:
                self._add_excerpt(number, snippet.span)
            return
        self._settled.add(number)
        if snippet.appended:
            self._recall(Snippet(whole.text, whole.sources), *self._call_behind(number))
        elif self._spend(most_tokens(whole.size) - self._in_place_of(number)):
            self.hold(self._dialogue.block(number))
            self._held[number] = whole

    def _add_excerpt(self, number: int, span: Span) -> None:
        text = self._dialogue.messages[number].turn.body[slice(*span)]
        block = self._dialogue.block(number)
        if self._spend(self._frame.tokens_of(_GAP + text) + self.missing_tokens(block)):
            self.hold(block)
            self._excerpts.setdefault(number, []).append(span)

    def _in_place_of(self, number: int) -> int:
        """The tokens of a turn's placeholder, less those that its block has yet to pay."""
        least = most_tokens(self._frame.least(number).size)
        return least - self.missing_tokens(self._dialogue.block(number))

    def _call_behind(self, number: int) -> list[Snippet]:
        """A line with the call that a recalled result answers, unless the request has it."""
        caller, call = self._dialogue.call_of.get(number, (None, None))
        if caller is None or caller in self._held:
            return []
        return [Snippet(f"{self._dialogue.messages[caller].turn.speaker}: {call}", (caller,))]

    def _recall(self, *snippets: Snippet) -> None:
        new = {each.text: each for each in snippets if each.text not in self._recalled}
        lines = [*new] if self._recalled else [RECALLED, *new]
        if self._spend(sum(map(self._frame.tokens_of, lines))):
            self._recalled |= new

    def _spend(self, tokens: int) -> bool:
        if tokens > self.room:
            self._misfits += 1
            return False
        self.room -= tokens
        return True


def _excerpt(body: str, spans: Iterable[Span]) -> str:
    """Passages in order. Neighbours are joined as they stood, and any other gap is marked."""
    parts, end = [], 0
    for start, stop in sorted(spans):
        between = body[end:start] if start - end <= len(_GAP) else _GAP
        parts += [between, body[max(start, end) : stop]]
        end = max(stop, end)
    return "".join((*parts, _GAP if body[end:].strip() else "")).strip()
