"""What an import kept, what it left out and why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memdash.conversation.model import Scenario
from memdash.english.counts import counted
from memdash.masking import masked_unread
from memdash.text import clipped

MAX_WARNINGS = 50

# What many formats leave out, under one name.
NOTICES = "notices"
DELETED = "deleted messages"
MEDIA = "images, audio and files"
NO_TEXT = "messages with no text"


@dataclass(frozen=True)
class Receipt:
    file: str
    format: str
    conversations: int
    turns: int  # messages by people and agents; calls, results and questions are counted apart
    tool_results: int
    questions: int
    left_out: tuple[tuple[str, int], ...] = ()  # what the format holds that is no turn
    warnings: tuple[str, ...] = ()  # what was broken, repaired or assumed, and where
    tool_calls: int = 0
    encoding: str | None = None  # of a file that was not Unicode

    @property
    def summary(self) -> str:
        kept = [counted(self.conversations, "conversation"), counted(self.turns, "turn")]
        if self.tool_calls:
            kept[-1] += " with text"
            kept.append(counted(self.tool_calls, "tool call"))
        if self.tool_results:
            kept.append(counted(self.tool_results, "tool result"))
        if self.questions or not self.tool_calls:  # a log's calls are its tests
            kept.append(counted(self.questions, "question"))
        return f"{self.format}: {', '.join(kept[:-1])} and {kept[-1]}"

    def to_document(self) -> dict[str, Any]:
        return {**vars(self), "left_out": dict(self.left_out), "warnings": list(self.warnings)}


@dataclass(frozen=True)
class Imported:
    scenarios: tuple[Scenario, ...]  # at least one, with distinct names
    receipt: Receipt


@dataclass
class Notes:
    """What the readers note during an import, from which its receipt is made."""

    left_out: Counter[str] = field(default_factory=Counter)
    warnings: dict[str, dict[str, None]] = field(default_factory=dict)  # each with its files
    file: str = ""  # the one being read, where an import has many
    encoding: str | None = None
    strict: bool = True  # whether a call, result or usage that is not understood is an error

    def leave_out(self, what: str, count: int = 1) -> None:
        if count:
            self.left_out[what] += count

    def warn(self, sentence: str, file: str = "") -> None:
        self.warnings.setdefault(sentence, {})[file or self.file] = None

    def receipt(self, file: str, format_name: str, kept: Sequence[Scenario]) -> Receipt:
        turns = [turn for each in kept for turn in each.turns]
        warnings = [_placed(sentence, [*files]) for sentence, files in self.warnings.items()]
        if len(warnings) > MAX_WARNINGS:
            warnings[MAX_WARNINGS:] = [f"And {len(warnings) - MAX_WARNINGS:,} more."]
        return Receipt(
            file=file,
            format=format_name,
            conversations=len(kept),
            turns=spoken_turns(kept),
            tool_results=sum(turn.role == "tool" for turn in turns),
            questions=sum(len(each.queries) for each in kept),
            tool_calls=sum(len(turn.calls) for turn in turns),
            left_out=tuple((+self.left_out).most_common()),
            warnings=tuple(warnings),
            encoding=self.encoding,
        )


def spoken_turns(scenarios: Sequence[Scenario]) -> int:
    """How many turns are neither tool results nor replies that only call a tool."""
    return sum(
        turn.role != "tool" and bool(turn.text or not (turn.calls or turn.usage))
        for scenario in scenarios
        for turn in scenario.turns
    )


def _placed(sentence: str, files: Sequence[str]) -> str:
    if not files[0] or quoted(files[0], 200) in sentence:
        return sentence
    others = f" and {counted(len(files) - 1, 'more file')}" if len(files) > 1 else ""
    return f"{quoted(files[0], 200)}{others}: {sentence}"


def quoted(value: object, width: int = 60) -> str:
    """A user's value for a message: on one line, and short whatever the file holds."""
    text = " ".join(masked_unread(str(value)[: width * 40]).split())
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
    return f'"{clipped(text, width)}"'
