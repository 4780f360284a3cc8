"""Builds a Scenario from the messages that a reader finds in another tool's file."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from memdash.conversation import limits
from memdash.conversation.dates import time_or_none
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import NO_TEXT, Notes
from memdash.conversation.values import arguments_text, encodable, tool_definitions
from memdash.core import Call, Compaction, Turn, Usage
from memdash.text import estimate_tokens

SYSTEM_MESSAGES = "system messages (kept as the system prompt)"
SUMMARIES = "summaries written at a compaction (the turns before are kept)"
EMPTY_RESULT = "(no text)"  # for a tool that returned nothing, or only an image

_ROLES = {
    **dict.fromkeys(("user", "human", "prompter", "customer"), "user"),
    **dict.fromkeys(
        ("assistant", "ai", "gpt", "chatgpt", "bot", "model", "bing", "bard"), "assistant"
    ),
    **dict.fromkeys(("tool", "function", "observation", "function_response", "ipython"), "tool"),
    **dict.fromkeys(("tool_result", "toolresult", "tool_response", "tool_output"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_LONGEST_NAME = 120


def role_of(word: object) -> str | None:
    """One of user, assistant, tool and system, whatever the source calls it."""
    return _ROLES.get(word.strip().lower()) if isinstance(word, str) else None


class Draft:
    def __init__(self, name: object, notes: Notes) -> None:
        self.name = "conversation"
        self.rename(name)
        self.about: dict[str, Any] = {}  # further fields of the Scenario, such as `session_key`
        self.notes = notes
        self.entries: list[Turn] = []
        self.inheriting = False  # the turns now being added are a copy of a parent's
        self._compaction: Compaction | None = None  # waits for the next turn
        self._system: dict[str, None] = {}  # an ordered set
        self._tools: dict[str, None] = {}  # an ordered set
        self._side_requests: list[tuple[str | None, Usage]] = []
        self._tool_names: dict[str, str] = {}  # by the id of the call

    def rename(self, name: object) -> None:
        """Take this name, if it is one."""
        self.name = (one_line(name) or self.name)[:_LONGEST_NAME].rstrip()

    def say(
        self,
        role: object,
        text: str,
        speaker: object = None,
        at: object = None,
        *,
        calls: Sequence[Call] = (),
        model: object = None,
        usage: Usage | None = None,
        call_id: object = None,
    ) -> None:
        """Add a message. Make its `calls` with `call`."""
        text = encodable(text).strip()
        kind = role_of(role) or ("assistant" if calls or usage else None)
        if not (text or calls or usage):
            self.notes.leave_out(NO_TEXT)
        elif kind == "system":
            self.notes.leave_out(SYSTEM_MESSAGES)
            self.system(text)
        else:
            name = one_line(speaker) or (kind or "").title() or one_line(role) or "Unknown"
            turn = Turn(
                0,
                unicodedata.normalize("NFC", name),
                text,
                self.time(at),
                role=kind,
                calls=tuple(calls),
                model=one_line(model) if kind == "assistant" else None,
                usage=usage,
                call_id=one_line(call_id),
            )
            self.add(turn)

    def add(self, turn: Turn) -> None:
        limits.check_turns(number := len(self.entries) + 1)
        compaction, self._compaction = self._compaction, None
        self.entries.append(
            replace(turn, number=number, compaction=compaction, inherited=self.inheriting)
        )

    def system(self, text: str) -> None:
        """Add to the system prompt, unless it has this text already."""
        if text := encodable(text).strip():
            self._system[text] = None

    def scratch(self, notes: Notes) -> "Draft":
        """An empty draft that shares this one's tool names by call id, for reading one request."""
        draft = Draft(self.name, notes)
        draft._tool_names = self._tool_names
        return draft

    def call(self, name: object, arguments: object, call_id: object = None) -> Call:
        """A call to pass to `say`. Its id lets `tool_result` find the tool's name."""
        call = Call(one_line(name) or "tool", arguments_text(arguments), one_line(call_id))
        if call.id:
            self._tool_names[call.id] = call.name
        return call

    def tool_result(
        self, text: str, name: object = None, at: object = None, call_id: object = None
    ) -> None:
        """Add what a tool returned. An empty result is a turn too: the next request answers it."""
        name = name or self._tool_names.get(one_line(call_id) or "")
        self.say("tool", text.strip() or EMPTY_RESULT, name, at, call_id=call_id)

    def define_tools(self, definitions: object) -> None:
        """Add a list of tool definitions, in any API's form. Repeats are kept once."""
        self._tools.update(dict.fromkeys(tool_definitions(definitions)))

    def side_request(self, model: object, usage: Usage | None) -> None:
        """Record a request that was paid for but is no turn, such as one that was taken back."""
        if usage:
            self._side_requests.append((one_line(model), usage))

    def summary(
        self,
        text: str,
        model: object = None,
        usage: Usage | None = None,
        *,
        tokens: int = 0,
        tokens_before: int = 0,
        manual: bool = False,
    ) -> None:
        """Note the summary that an agent put in place of its history, and the request for it.

        The turns that it stands for are kept instead, since the memories under test do their own
        shortening. Where a log starts with a summary, it is part of every prompt. `tokens` is its
        size, where the text is hidden.
        """
        self.side_request(model, usage)
        if not self.entries:
            self.say("system", text)
            return
        self.notes.leave_out(SUMMARIES)
        usages = (each.usage for each in reversed(self.entries))
        last = usage or next(filter(None, usages), Usage())
        self._compaction = Compaction(
            summary_tokens=estimate_tokens(text) or tokens or (usage.output if usage else 0),
            tokens_before=tokens_before or last.prompt,
            usage=usage,
            manual=manual,
        )

    def time(self, value: object) -> datetime | None:
        if not (moment := time_or_none(value)) and value:
            self.notes.leave_out("dates that could not be read (their turns are kept)")
        return moment

    def scenario(self) -> Scenario:
        return Scenario(
            self.name,
            tuple(self.entries),
            system="\n\n".join(self._system) or None,
            tools=tuple(self._tools),
            side_requests=tuple(self._side_requests),
            **self.about,
        )


def one_line(value: object) -> str | None:
    return " ".join(encodable(str(value)).split()) or None if isinstance(value, str | int) else None
