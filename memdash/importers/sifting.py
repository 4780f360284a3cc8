"""Keeps copies and stray files from counting among the conversations of a folder."""

from typing import Literal, NamedTuple

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes

# "own" is a scenario file. "loose" is text or rows in a folder, which may be there by chance.
Kind = Literal["export", "own", "loose"]


class Found(NamedTuple):
    scenario: Scenario
    file: str
    kind: Kind

    @property
    def is_doubtful(self) -> bool:
        """Whether it can be judged only once every other file has been read."""
        return self.kind != "export" and not self.scenario.queries


class Sieve:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._waiting: list[Found] = []
        self._has_logs = False
        self._conversations: dict[int, str] = {}  # the file of each, by its hash
        self._events: dict[int, str] = {}  # the same for turns that have a time or an id

    def sift(self, batch: list[Found], is_last: bool) -> list[Scenario]:
        """The conversations to use, in order. Doubtful ones wait for the last batch."""
        if is_last:
            batch = self._waiting + batch
        else:
            self._waiting += (each for each in batch if each.is_doubtful)
            batch = [each for each in batch if not each.is_doubtful]
        self._has_logs = self._has_logs or any(_is_log(each.scenario) for each in batch)
        # Of two copies, the one with questions is worth more, and then the original.
        by_worth = sorted(batch, key=lambda each: (not each.scenario.queries, each.is_doubtful))
        dropped = {id(each) for each in by_worth if self._is_stray(each) or self._is_copy(each)}
        return [each.scenario for each in batch if id(each) not in dropped]

    def _is_stray(self, found: Found) -> bool:
        is_chat = found.kind == "loose" and found.is_doubtful and not _is_log(found.scenario)
        if is_stray := is_chat and self._has_logs:
            self._notes.leave_out("tables and texts among agents' logs")
            self._notes.warn(
                "It is no agent's log, so it was left out. Name it, to read it.", found.file
            )
        return is_stray

    def _is_copy(self, found: Found) -> bool:
        scenario, file = found.scenario, found.file
        marks = [hash((t.at, t.speaker, t.text, t.calls, t.call_id)) for t in scenario.turns]
        whole = hash((scenario.session_key, scenario.system, *marks))
        # Only a log or a converted file is known to be a copy. Two people may have had one chat.
        is_unique = _is_log(scenario) or any(turn.at for turn in scenario.turns)
        original = self._conversations.setdefault(hash((whole, scenario.queries)), file)
        original = original if is_unique or found.kind == "own" else file
        if scenario.queries:
            self._conversations.setdefault(hash((whole, ())), file)
        dated = zip(marks, scenario.turns, strict=True)
        events = [mark for mark, turn in dated if (turn.at or turn.call_id) and not turn.inherited]
        others = [
            other for mark in events if (other := self._events.setdefault(mark, file)) != file
        ]
        if others and found.kind == "own" and original == file:
            if len(others) == len(events) and not scenario.queries:  # joined, or out of date
                original = others[0]
            else:
                self._notes.warn(
                    "Some of its turns are in another file too, and count twice.", file
                )
        if original != file:
            self._notes.leave_out("conversations that another file holds too")
            self._notes.warn("Its copies of other files' conversations were left out.", file)
        return original != file


def _is_log(scenario: Scenario) -> bool:
    return any(turn.calls or turn.usage for turn in scenario.turns)
