"""Logs and traces of requests. Each request repeats the history, and each message counts once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import Turn, Usage
from memdash.importers.draft import Draft
from memdash.importers.formats.content import text_of
from memdash.importers.formats.interface import Json
from memdash.importers.formats.messages import add_messages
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
    add_messages(draft, request.sent, request.model)


def in_order(requests: Iterable[Request]) -> list[Request]:
    read_time = Draft("", Notes()).time
    return sorted(requests, key=lambda request: read_time(request.at) or datetime.min)


def stitched(title: object, requests: Sequence[Request], notes: Notes) -> Scenario:
    """One conversation from its requests, which must be in order of time."""
    draft = Draft(title, notes)
    known: list[Said] = []
    by_agent: dict[object, list[Said]] = {}
    systems: dict[object, str] = {}
    in_replies, in_histories = Notes(), Notes()
    for request in requests:
        before, after = draft.scratch(Notes()), draft.scratch(in_replies)
        add_sent(before, replace(request, tools=None))
        add_messages(after, request.replies, request.model, request.usage)
        in_histories.left_out |= before.notes.left_out
        sent, replies = before.scenario(), after.scenario()
        draft.define_tools(request.tools)
        if sent.system and systems.setdefault(request.agent, sent.system) != sent.system:
            notes.leave_out("later versions of the system prompt")
        turns = sent.turns + replies.turns
        history, agent = said(turns), request.agent or sent.system
        earlier = (known, by_agent.get(agent, []))
        repeated = max(_repeated(each, history, len(sent.turns)) for each in earlier)
        notes.leave_out("messages repeated in later requests", repeated)
        for model, usage in replies.side_requests:
            draft.side_request(model, usage)
        for turn in turns[len(sent.turns) : repeated]:  # a retry that got the same reply
            draft.side_request(turn.model, turn.usage)
        for turn in turns[repeated:]:
            speaker = request.agent if request.agent and turn.speaker == "Assistant" else None
            at, model = turn.at or request.at, turn.model
            draft.say(
                turn.role,
                turn.text,
                speaker or turn.speaker,
                at,
                calls=turn.calls,
                model=model,
                usage=turn.usage,
                call_id=turn.call_id,
            )
        known += history[repeated:]
        by_agent[agent] = history
    notes.left_out += in_replies.left_out | in_histories.left_out
    for system in systems.values():
        draft.system(system)
    return draft.scenario()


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
    if known[-1].role != "assistant":
        return prefix
    if prefix == len(known) - 1 < sent and history[prefix].role == "assistant":
        return prefix + 1  # it sends its last reply back in another form
    # It has cleared or summarised earlier messages, so go by its last reply.
    return next(
        (size for size in range(sent, prefix, -1) if history[size - 1] == known[-1]), prefix
    )
