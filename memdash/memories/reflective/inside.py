"""What the reflective memory holds, for the Inside page."""

from collections import Counter
from collections.abc import Sequence

from memdash.core import Turn
from memdash.english.counts import counted
from memdash.memories.inside import DISTILLED, GONE, HELD, REVISED, Inside, Row, turn_list
from memdash.memories.reflective.memory import REFLECT_EVERY, ReflectiveMemory
from memdash.memories.reflective.store import Belief

_TRIGGERS = {
    "failure": "Failure",
    "novelty": "Novelty",
    "schedule": "Schedule",
    "count": f"Every {REFLECT_EVERY}",
}
_ORIGINS = {"stated": "Told", "experience": "Experience", "model": "Model"}


def inside(memory: ReflectiveMemory, name: str, turns: Sequence[Turn]) -> Inside:
    buffer, store = memory.buffer, memory.store
    current = store.current()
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
                {"Times": routine.times, "Latest example": routine.latest.line}
                for routine in sorted(buffer.routines, key=lambda each: -each.times)
                if routine.is_settled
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
        "Turns": turn_list(lesson.sources),
    }
