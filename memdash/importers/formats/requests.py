"""Logs and traces of requests. Each request repeats the history, and each message counts once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from memdash.conversation.dates import time_or_none
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.conversation.values import json_or_text
from memdash.core import Turn, Usage
from memdash.importers.draft import Draft, one_line
from memdash.importers.formats import guard
from memdash.importers.formats.content import text_of
from memdash.importers.formats.interface import Json, first_of
from memdash.importers.formats.messages import add_extra_requests, add_messages, is_summary
from memdash.importers.formats.smolagents import with_calls
from memdash.text import common_length


@dataclass(frozen=True, kw_only=True)
class Request:
    """One call of a model. Its messages are in the form that `add_messages` takes."""

    sent: Sequence[Json]
    replies: Sequence[Json] = ()
    system: object = None  # text or blocks
    tools: object = None
    model: object = None
    usage: Usage | None = None
    at: object = None
    agent: object = None  # its name, in a trace of several agents
    counts: object = None  # the provider's own usage object, which may list further requests
    is_increment: bool = False  # `sent` is only what is new, as the server keeps the history
    summarises: bool = False  # its reply is a summary that replaces the history


class Said(NamedTuple):
    """What makes two turns the same message; requests differ in the rest."""

    role: str | None
    text: str
    calls: tuple[str, ...]  # without their ids, which some frameworks make anew


def said(turns: Sequence[Turn]) -> list[Said]:
    return [Said(turn.role, turn.text, tuple(map(str, turn.calls))) for turn in turns]


def add_sent(draft: Draft, request: Request) -> None:
    if request.system:
        draft.say("system", text_of(request.system, draft.notes))
    draft.define_tools(request.tools)
    add_messages(draft, with_calls(request.sent), request.model)


def is_summariser(metadata: object) -> bool:
    """Whether a traced call's metadata says that LangChain made it to summarise the history."""
    fields = json_or_text(metadata) if isinstance(metadata, str) else metadata
    return isinstance(fields, dict) and fields.get("lc_source") == "summarization"


def in_order(requests: Iterable[Request]) -> list[Request]:
    return sorted(requests, key=lambda request: time_or_none(request.at) or datetime.min)


def stitch(draft: Draft, requests: Sequence[Request]) -> None:
    """Add the turns of a conversation's requests, which must be in order of time."""
    stitcher = _Stitcher(draft)
    for number, request in enumerate(requests, 1):
        with guard.placed(f"request {number}"):
            stitcher.add(request)
    stitcher.finish()


class _Stitcher:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._known: list[Said] = []  # the draft's turns
        self._by_agent: dict[object, list[Said]] = {}  # the last history of each
        self._systems: dict[object, str] = {}
        self._summary = ""
        self._summariser: tuple[object, Usage | None] = (None, None)  # its model and usage
        self._in_replies = Notes()
        self._in_histories = Notes()

    def add(self, request: Request) -> None:
        draft = self._draft
        if request.summarises:
            draft.side_request(*self._summariser)
            self._summary, self._summariser = "", (request.model, request.usage)
            return
        sent, replies = self._read(request)
        if not draft.entries:
            self._note_summary(request)
        turns = sent.turns + replies.turns
        history, agent = said(turns), request.agent or sent.system
        repeated, last = 0, self._by_agent.get(agent, [])
        if not request.is_increment:
            repeated = max(
                _repeated(each, history, len(sent.turns)) for each in (self._known, last)
            )
            # What it repeats starts differently, by more than a reply sent back in another form.
            same = max(common_length(each, history) for each in (self._known, last))
            if repeated > same + bool(same):
                draft.about["trimmed"] = True
        draft.notes.leave_out("messages repeated in later requests", repeated)
        for model, usage in replies.side_requests:
            draft.side_request(model, usage)
        for turn in turns[len(sent.turns) : repeated]:  # a retry that got the same reply
            draft.side_request(turn.model, turn.usage)
        if repeated and turns[repeated - 1].calls:
            self._complete_reply(turns[repeated - 1])
        for number, turn in enumerate(turns[repeated:], repeated):
            if number == len(sent.turns):
                self._note_summary(request)
                add_extra_requests(draft, request.counts, request.model)
            if request.agent and turn.speaker == "Assistant":
                turn = replace(turn, speaker=one_line(request.agent) or turn.speaker)
            draft.add(replace(turn, at=turn.at or draft.time(request.at)))
        self._known += history[repeated:]
        self._by_agent[agent] = history

    def finish(self) -> None:
        self._draft.side_request(*self._summariser)
        self._draft.notes.left_out += self._in_replies.left_out | self._in_histories.left_out
        for system in self._systems.values():
            self._draft.system(system)

    def _read(self, request: Request) -> tuple[Scenario, Scenario]:
        """What the request sent, and its reply, each as a conversation of its own."""
        draft = self._draft
        # The warnings are shared, and what each history leaves out is counted once.
        before = draft.scratch(Notes(warnings=draft.notes.warnings, file=draft.notes.file))
        after = draft.scratch(replace(before.notes, left_out=self._in_replies.left_out))
        spoken = [message for message in request.sent if not is_summary(message)]
        add_sent(before, replace(request, sent=spoken, tools=None))
        add_messages(after, request.replies, request.model, request.usage)
        self._in_histories.left_out |= before.notes.left_out
        draft.define_tools(request.tools)
        sent = before.scenario()
        if sent.system and self._systems.setdefault(request.agent, sent.system) != sent.system:
            draft.notes.leave_out("later versions of the system prompt")
        return sent, after.scenario()

    def _note_summary(self, request: Request) -> None:
        """Every request repeats the summary, until the next is written."""
        for message in filter(is_summary, request.sent):
            if (text := text_of(first_of(message, "content", "parts"), Notes())) != self._summary:
                self._draft.summary(text, *self._summariser)
                self._summary, self._summariser = text, (None, None)

    def _complete_reply(self, resent: Turn) -> None:
        """An agent that finds calls in its model's text shows them only in the next request."""
        last = self._draft.entries[-1]
        if last.role == "assistant" and not last.calls:
            self._draft.entries[-1] = replace(last, calls=resent.calls, text=resent.text)
            self._known[-1:] = said([resent])


def _repeated(known: list[Said], history: list[Said], sent: int) -> int:
    """How many messages at the start of a request's history are known already. The first
    `sent` of them were sent, and the rest are its reply.

    Matching by position, not by text alone, keeps a second "Yes." as a turn of its own.
    """
    prefix = common_length(known, history)
    if prefix == len(known):
        return prefix
    for size in range(min(len(known), len(history)), prefix, -1):  # the agent keeps a window
        if known[-size] == history[0] and known[-size:] == history[:size]:
            return size
    replies = [number for number, each in enumerate(known, 1) if each.role == "assistant"]
    if not replies:
        return prefix
    if prefix + 1 == replies[-1] == len(known) <= sent and history[prefix].role == "assistant":
        return prefix + 1  # it sends its last reply back in another form
    # It has dropped, cleared or summarised earlier messages, so go by its last known reply.
    before, after = known[: replies[-1]][::-1], len(known) - replies[-1]
    ends = [end for end in range(sent, prefix, -1) if history[end - 1] == before[0]]
    if not ends:
        return prefix
    return min(sent, max(ends, key=lambda end: common_length(before, history[:end][::-1])) + after)
