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
    label: str  # what the receipt calls its format

    @property
    def is_doubtful(self) -> bool:
        return self.kind != "export" and not self.scenario.queries


def sifted(found: list[Found], notes: Notes) -> list[Scenario]:
    """The conversations to use, in order."""
    has_logs = any(_is_log(each.scenario) for each in found)
    conversations: dict[int, str] = {}  # the file of each, by its hash
    events: dict[int, str] = {}  # the same for turns that have a time or an id
    kept = set()
    # Of two copies, the one with questions is worth more, and then the original.
    for each in sorted(found, key=lambda each: (not each.scenario.queries, each.is_doubtful)):
        if has_logs and each.kind == "loose" and each.is_doubtful and not _is_log(each.scenario):
            notes.leave_out("tables and texts among agents' logs")
            notes.warn("It is no agent's log, so it was left out. Name it, to read it.", each.file)
        elif _is_copy(each, conversations, events, notes):
            notes.leave_out("conversations that another file holds too")
            notes.warn("Its copies of other files' conversations were left out.", each.file)
        else:
            kept.add(id(each))
    return [each.scenario for each in found if id(each) in kept]


def _is_copy(found: Found, known: dict[int, str], events: dict[int, str], notes: Notes) -> bool:
    scenario, file = found.scenario, found.file
    marks = [hash((t.at, t.speaker, t.text, t.calls, t.call_id)) for t in scenario.turns]
    whole = hash((scenario.session_key, scenario.system, *marks))
    is_repeat = known.setdefault(hash((whole, scenario.queries)), file) != file
    known.setdefault(hash((whole, ())), file)
    dated = zip(marks, scenario.turns, strict=True)
    own = [mark for mark, turn in dated if (turn.at or turn.call_id) and not turn.inherited]
    elsewhere = sum(events.setdefault(mark, file) != file for mark in own)
    if found.kind != "own":  # two people may have had the same chat, but not at the same times
        return is_repeat and (_is_log(scenario) or any(turn.at for turn in scenario.turns))
    if is_repeat or (0 < elsewhere == len(own) and not scenario.queries):  # joined, or out of date
        return True
    if elsewhere:
        notes.warn("Some of its turns are in another file too, and count twice.", file)
    return False


def _is_log(scenario: Scenario) -> bool:
    return any(turn.calls or turn.usage for turn in scenario.turns)
