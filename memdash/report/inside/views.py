"""What a memory holds at one turn: a sentence, each turn's fate, and tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memdash.core import Memory, Snippet, Turn
from memdash.memories.compaction import CompactionMemory
from memdash.memories.notes import NotesMemory, TopicFile
from memdash.memories.reflective import ReflectiveMemory
from memdash.memories.reflective.memory import REFLECT_EVERY
from memdash.memories.reflective.store import Belief
from memdash.memories.window import WindowMemory
from memdash.scenario.receipt import counted

Row = dict[str, Any]

# A turn's fates. Each memory has its own words for them.
HELD, DISTILLED, REVISED, GONE = "held", "distilled", "revised", "gone"

_TRIGGERS = {
    "failure": "Failure",
    "novelty": "Novelty",
    "schedule": "Schedule",
    "count": f"Every {REFLECT_EVERY}",
}
_ORIGINS = {"stated": "Told", "experience": "Experience", "model": "Model"}


@dataclass(frozen=True)
class Inside:
    finding: str
    detail: str
    fates: dict[int, str]  # by turn number; a turn that is absent is GONE
    fate_names: dict[str, str]
    tables: dict[str, list[Row]] = field(default_factory=dict)
    files: tuple[TopicFile, ...] | None = None


def look_inside(memory: Memory, name: str, turns: Sequence[Turn]) -> Inside:
    """`name` is the memory's name on screen, and `turns` are those that it has seen."""
    if isinstance(memory, WindowMemory):
        return _window(memory, name, turns)
    if isinstance(memory, CompactionMemory):
        return _compaction(memory, name, turns)
    if isinstance(memory, NotesMemory):
        return _notes(memory, name, turns)
    if isinstance(memory, ReflectiveMemory):
        return _reflective(memory, name, turns)
    return _any_memory(memory, name, turns)


def _window(memory: WindowMemory, name: str, turns: Sequence[Turn]) -> Inside:
    held = memory.contents()
    fates = _fates(held, HELD)
    fallen = _missing(turns, fates)[::-1]
    return Inside(
        f"{name} holds the last {counted(len(fates), 'turn')}; {len(fallen):,} fell out.",
        "Whatever falls out is gone for good, however important it was.",
        fates,
        {HELD: "In the window", GONE: "Fell out"},
        {"In the window": _snippet_rows(held), "Fell out": fallen},
    )


def _compaction(memory: CompactionMemory, name: str, turns: Sequence[Turn]) -> Inside:
    summary = memory.summary()
    recent = memory.contents()[len(summary) :]
    fates = _fates(summary, DISTILLED) | _fates(recent, HELD)
    times = memory.compacted_at
    return Inside(
        f"{name} has put {counted(len(turns) - len(recent), 'turn')} into "
        f"a summary of {counted(len(summary), 'line')}."
        if times
        else f"{name} has no summary yet: the conversation still fits the budget.",
        f"It has compacted {counted(len(times), 'time')}, last at turn {times[-1]:,}. "
        "Between compactions the prompt only grows, so a provider can cache it."
        if times
        else "",
        fates,
        {DISTILLED: "In the summary", HELD: "Recent", GONE: "Dropped"},
        {
            "Summary": _snippet_rows(summary),
            "Recent turns": _snippet_rows(recent),
            "Dropped": _missing(turns, fates)[::-1],
        },
    )


def _notes(memory: NotesMemory, name: str, turns: Sequence[Turn]) -> Inside:
    speakers = {turn.speaker for turn in turns}  # their files hold the odds and ends
    files = [file for file in memory.files if file.notes]
    files.sort(key=lambda file: (file.topic in speakers, -len(file.notes)))
    notes = [(file, note) for file in files for note in file.notes]
    fates = {note.turn.number: REVISED if note.corrected_at else HELD for _, note in notes}
    rows = [
        {"File": file.title, "Turn": n.turn.number, "Note": n.text, "Corrected at": n.corrected_at}
        for file, n in notes
    ]
    corrected = [row for row in rows if row["Corrected at"]]
    return Inside(
        f"{name} has written {counted(len(notes), 'note')} in {counted(len(files), 'file')} "
        f"and crossed out {len(corrected):,}.",
        "The files outlast each sitting. A crossed-out note is read only when a question asks "
        "about the past.",
        fates,
        {HELD: "Noted", REVISED: "Crossed out", GONE: "Not noted"},
        {"All notes": rows, "Corrections": corrected, "Not noted": _missing(turns, fates)},
        tuple(files),
    )


def _reflective(memory: ReflectiveMemory, name: str, turns: Sequence[Turn]) -> Inside:
    buffer, store = memory.buffer, memory.store
    current = [lesson for lesson in store.lessons if lesson.revised_at is None]
    revised = [lesson for lesson in store.lessons if lesson.revised_at is not None]
    fates = dict.fromkeys(buffer.episodes, HELD)
    for lessons, fate in ((revised, REVISED), (current, DISTILLED)):
        fates |= {number: fate for each in lessons for number in each.sources if number in fates}
    origins = Counter(lesson.origin for lesson in current)
    drawn = len(current) - origins["stated"]
    lines = {turn.number: turn.line for turn in turns}
    return Inside(
        f"{name} holds {counted(len(current), 'lesson')} and has forgotten "
        f"{len(buffer.forgotten):,} of {counted(len(turns), 'episode')}.",
        f"{counted(len(memory.reviews), 'reflection')} drew {counted(drawn, 'lesson')} from "
        f"experience, and it was told {origins['stated']:,} outright.",
        fates,
        {
            DISTILLED: "Behind a lesson",
            REVISED: "Revised",
            HELD: "In the buffer",
            GONE: "Forgotten",
        },
        {
            "Lessons": [_belief_row(lesson) for lesson in current],
            "Revised": [
                {"Was": old.text, "Became": old.replaced_by, "At turn": old.revised_at}
                for old in revised
            ],
            "Facts": [
                {"Turn": fact.written_at, "Fact": fact.text, "Reason": fact.reason}
                for fact in store.facts
            ],
            "Episodes": _episode_rows(memory),
            "Reflections": [
                {
                    "Turn": review.turn,
                    "Trigger": _TRIGGERS[review.trigger],
                    "Episodes": review.episodes,
                    "Learnt": " · ".join(review.lessons),
                }
                for review in reversed(memory.reviews)
            ],
            "Gaps": [{"Turn": turn, "Gap": gap} for turn, gap in memory.open_gaps()],
            "Routines": [
                {"Times": times, "Latest example": turn.line}
                for times, turn in sorted(buffer.routines(), key=lambda pair: -pair[0])
            ],
            "Forgotten": [
                {"Turn": f.turn, "Episode": lines[f.turn], "Why": f.why, "Forgotten at": f.at}
                for f in reversed(buffer.forgotten)
            ],
        },
    )


def _episode_rows(memory: ReflectiveMemory) -> list[Row]:
    rows = [
        {
            "Turn": number,
            "Time": episode.turn.at,
            "Kind": episode.kind,
            "Strength": round(memory.buffer.strength(episode), 2),
            "Input": f"{episode.turn.speaker}: {episode.turn.text}",
            "Thought": episode.turn.thought,
            "Action": episode.turn.action,
            "Outcome": episode.turn.outcome,
            "Feedback": episode.turn.feedback,
        }
        for number, episode in reversed(memory.buffer.episodes.items())
    ]
    used = {column for row in rows for column, value in row.items() if value is not None}
    return [{column: value for column, value in row.items() if column in used} for row in rows]


def _belief_row(lesson: Belief) -> Row:
    return {
        "Lesson": lesson.text,
        "Reason": lesson.reason,
        "From": _ORIGINS[lesson.origin],
        "Turns": _numbers(lesson.sources),
    }


def _any_memory(memory: Memory, name: str, turns: Sequence[Turn]) -> Inside:
    held = list(memory.contents())
    texts = {turn.number: turn.text for turn in turns}
    fates = {number: DISTILLED for number in _fates(held, DISTILLED) if number in texts}
    fates |= {
        n: HELD for each in held for n in each.sources if n in texts and texts[n] in each.text
    }
    whole = sum(fate == HELD for fate in fates.values())
    return Inside(
        f"{name} holds {whole:,} of {counted(len(turns), 'turn')} word for word.",
        f"That is {counted(len(held), 'line')} in store. The Queries page shows which it sends.",
        fates,
        {HELD: "Word for word", DISTILLED: "In other words", GONE: "Not held"},
        {"Contents": _snippet_rows(held), "Not held": _missing(turns, fates)},
    )


def _fates(snippets: Iterable[Snippet], fate: str) -> dict[int, str]:
    return {number: fate for snippet in snippets for number in snippet.sources}


def _snippet_rows(snippets: Iterable[Snippet]) -> list[Row]:
    return [{"Turns": _numbers(each.sources), "Line": each.text} for each in snippets]


def _missing(turns: Sequence[Turn], fates: dict[int, str]) -> list[Row]:
    return [{"Turn": turn.number, "Line": turn.line} for turn in turns if turn.number not in fates]


def _numbers(sources: Sequence[int]) -> str:
    return ", ".join(map(str, sources))
