"""Settles a file's layout once: which shape of line starts a turn, and who may speak."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from memdash.importers.syntax.transcript.names import is_agent, is_label, is_name, role_in_chat
from memdash.importers.syntax.transcript.starts import Shape, Start, code_lines

_PLAIN = Shape("label")
_FIRST_TURN_WITHIN = 30  # lines, unless the layout is beyond doubt
_LONGEST_SENDER = 8  # words
_NOTICE = re.compile(r"^(?:\*+|-!-) | (?:changed|created|pinned|set|updated) (?:the|this|a|group) ")


class Layout(NamedTuple):
    shape: Shape
    starts: list[Start]  # in order; one with no name is a notice

    @property
    def names(self) -> Counter[str]:
        return Counter(start.name for start in self.starts if start.name)

    @property
    def with_a_model(self) -> bool:
        return _has_both_roles(self.names)

    @property
    def is_dialogue(self) -> bool:
        """Whether it is beyond doubt a conversation: a list of settings names nobody twice."""
        names = self.names
        if self.with_a_model or (self.shape.stamp == "date time" and len(self.starts) > 1):
            return True
        return len(names) > 1 and (bool(self.shape.stamp) or max(names.values()) > 1)


def settle(starts: Sequence[Start], lines: Sequence[str]) -> Layout | None:
    """The layout that opens the conversation; None if there is none. Lines of any other shape
    are then text, such as the bullets and labels in a reply."""
    code = code_lines(lines)
    by_shape: dict[Shape, list[Start]] = {}
    for start in starts:
        by_shape.setdefault(start.shape, []).append(start)
    layouts = []
    for shape, alike in by_shape.items():
        outside = [start for start in alike if start.line not in code]
        if not outside:
            continue
        # A stray fence must not hide the messages that a program has stamped.
        kept = _stamped(alike) if shape.stamp else _spoken(shape, outside, lines)
        if any(start.name for start in kept):
            layouts.append(Layout(shape, kept))
    layouts.sort(key=lambda layout: layout.starts[0].line)
    chosen = next((each for each in layouts if not _is_preamble(each, layouts)), None)
    if not chosen or (chosen.starts[0].line > _FIRST_TURN_WITHIN and not chosen.is_dialogue):
        return None
    return _with_additions(chosen, [start for start in starts if start.line not in code])


def _is_preamble(layout: Layout, layouts: Sequence[Layout]) -> bool:
    """A title or a block of fields, which ends before a real conversation begins."""
    if layout.is_dialogue or (layout.shape.stamp == "date time" and layout.shape.marks):
        return False
    last = layout.starts[-1].line
    if len(layout.names) == 1 and layout.shape != _PLAIN:
        return any(other.starts[0].line > last and len(other.names) > 1 for other in layouts)
    return any(other.starts[0].line > last and other.is_dialogue for other in layouts)


def _with_additions(layout: Layout, starts: Sequence[Start]) -> Layout:
    """Someone may add a question to any transcript by hand, or a time to a typed line."""
    taken = {start.line for start in layout.starts}
    names = {*layout.names, *(start.name for start in starts if is_question(start))}

    def is_added(start: Start) -> bool:
        if is_question(start):
            return start.shape == _PLAIN or bool(start.stamp)
        if not (start.stamp and start.name) or start.shape.kind == "stamp last" or start.weak:
            return False
        if layout.shape.stamp:
            return start.name in names and start.shape[:2] == layout.shape[:2]
        is_typed = layout.shape == _PLAIN and not layout.with_a_model
        is_known = start.name in names or (is_typed and is_name(start.name))
        return is_known and (start.shape.marks in ("[", "(") or start.shape.kind == "label")

    added = [start for start in starts if start.line not in taken and is_added(start)]
    return layout._replace(starts=sorted([*layout.starts, *added]))


def is_question(start: Start) -> bool:
    return (start.note or "").lower() == "query"


def _stamped(starts: list[Start]) -> list[Start]:
    """A line with the file's own timestamp starts a turn, whatever the name, or is a notice."""
    shape, counts = starts[0].shape, Counter(start.name for start in starts)
    if shape.kind != "stamp first":
        # "See you at 10:30" ends in a time too, but not after a wide gap or a bracket.
        set_off = shape.kind == "stamp last" and shape.marks != " "
        return [s for s in starts if _is_stamped_name(s.name, set_off, counts[s.name] > 1)]
    alone = [s for s in starts if not s.name and is_name(s.text.removesuffix(" (pinned)"))]
    if len(alone) > len(starts) - counts[""]:  # the name has the line to itself
        return [
            start if start.name else start._replace(name=_short(start.text), text="")
            for start in starts
        ]
    if counts[""] and not shape.marks and counts[""] * 2 > len(starts):
        return []  # a timetable
    return [start if _is_sender(start.name) else start._replace(name="") for start in starts]


def _is_stamped_name(name: str, set_off: bool, recurs: bool) -> bool:
    most_words = 4 if set_off else 2 if recurs else 0
    return is_name(name) or (len(name.split()) <= most_words and not is_label(name))


def _short(words: str) -> str:
    return words.removesuffix(" (pinned)") if len(words.split()) <= _LONGEST_SENDER else ""


def _is_sender(name: str) -> bool:
    """Whether these words name a sender, unlike `Ines changed the subject to "Plan`."""
    quotes = sum(map(name.count, '"“”„«»'))
    return not (quotes % 2 or len(name.split()) > _LONGEST_SENDER or _NOTICE.search(name))


def _spoken(shape: Shape, starts: list[Start], lines: Sequence[str]) -> list[Start]:
    """With no timestamp to go by, a line starts a turn if its name is a speaker's."""
    clear = [start for start in starts if not start.weak] or starts
    counts = Counter(start.name for start in clear)
    with_text = {start.name for start in clear if start.text.strip()}
    names_stand_alone = len(with_text) * 2 < len(counts)
    in_lower_case = all(name.islower() for name in counts)
    speakers = {
        name
        for name, count in counts.items()
        if is_name(name)
        or (len(name.split()) == 2 and not is_label(name) and (count > 1 or in_lower_case))
        if name in with_text or count > 1 or names_stand_alone or role_in_chat(name)
    }
    clear = [start for start in clear if start.name in speakers]
    speakers -= _list_items(clear, lines)
    if _has_both_roles(speakers):
        speakers &= _beside_a_model(clear)
    elif shape.kind != "label" and all(counts[name] == 1 for name in speakers):
        speakers = speakers if shape.marks == "<" and len(speakers) > 1 else set()
    elif shape == Shape("heading"):
        speakers = set()  # a bare "User" or "You" starts a turn only in a chat with a model
    return [start for start in starts if start.name in speakers]


def _list_items(starts: list[Start], lines: Sequence[str]) -> set[str]:
    """Names that only ever stand in a list inside a message: after a line that ends in a colon,
    or without the empty line that this file has before each turn."""
    counts = Counter(start.name for start in starts)
    regulars = [start for start in starts[1:] if counts[start.name] > 1]
    spaced_out = len(regulars) > 1 and not any(lines[start.line - 1] for start in regulars)
    elsewhere: set[str] = set()
    item, writer = None, None
    for start, following in zip_longest(starts, starts[1:]):
        # The line above, or the one above that if it is empty.
        at = start.line - 1 - (start.line > 1 and not lines[start.line - 1])
        goes_on = (
            item is not None
            and item.line == at
            and bool(lines[item.line - 1]) == bool(lines[start.line - 1])
            and not start.text.endswith(":")
            and counts[start.name] == counts[item.name]
            and _is_sentence(item.text) == _is_sentence(start.text)
            # If the list's writer speaks next, this is more likely the answer to it.
            and not (following and following.name == writer)
        )
        listed = (
            lines[at].endswith((":", ":**")) or goes_on or (spaced_out and at == start.line - 1)
        )
        if writer and listed and not (role_in_chat(start.name) or start.name in elsewhere):
            item = start
        else:
            item, writer = None, start.name
            elsewhere.add(start.name)
    return counts.keys() - elsewhere


def _beside_a_model(starts: list[Start]) -> set[str]:
    """Replies are full of labels, so a third party must be called as agents are, or answer the
    user: in the assistant's place, or in sentences and not only once. Or it says who it is."""
    speakers = {start.name for start in starts if role_in_chat(start.name) or is_agent(start.name)}
    answers = Counter(
        start.name
        for before, start in pairwise(starts)
        if role_in_chat(before.name) == "user" and _is_sentence(start.text)
    )
    sentences = Counter(start.name for start in starts if _is_sentence(start.text))
    speakers |= {name for name in answers if sentences[name] > 1}
    speakers |= {start.name for start in starts if _introduces_itself(start)}
    roles = [role_in_chat(start.name) for start in starts]
    for index, (before, after) in enumerate(zip(roles, roles[2:], strict=False), 1):
        if before == after == "user":
            speakers.add(starts[index].name)
    return speakers


def _introduces_itself(start: Start) -> bool:
    name = re.escape(start.name.split()[0])
    return bool(re.search(rf"(?i)\b(?:i['’]m|i am|my name is) {name}\b", start.text[:200]))


def _is_sentence(text: str) -> bool:
    text = text.strip()
    return not text[:1].islower() and text.endswith((".", "!", "?"))


def _has_both_roles(names: Counter[str] | set[str]) -> bool:
    return {"user", "assistant"} <= set(map(role_in_chat, names))
