"""Which sessions to use: those of certain days, or those that succeeded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from memdash.conversation.model import Scenario
from memdash.core import MemdashError

Day = date | str | None
Session = tuple[Scenario, ...]  # an agent's conversation and those of its sub-agents


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A session is kept or left out whole, by the day (in UTC) on which it began.

    `Selection(since=date(2026, 5, 1), until=date(2026, 5, 31))` keeps those of May.
    """

    since: date | None = None
    until: date | None = None
    successful_only: bool = False

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise MemdashError(f"Since ({self.since}) is after until ({self.until}). Swap them.")

    def objection(self, session: Sequence[Scenario]) -> str | None:
        """What a receipt calls the session's conversations if they are left out; else None."""
        if self.since or self.until:
            times = [turn.at for each in session for turn in each.turns if turn.at]
            if not times:
                return "conversations with no date"
            if not (self.since or date.min) <= min(times).date() <= (self.until or date.max):
                return "conversations outside the chosen days"
        if self.successful_only:
            outcome = min(session, key=lambda each: each.sub_agent).succeeded
            if not outcome:
                return "runs with no recorded outcome" if outcome is None else "runs that failed"
        return None

    def of(self, scenarios: Sequence[Scenario]) -> tuple[Scenario, ...]:
        """The conversations that it keeps, in their order."""
        left = {id(each) for one in by_session(scenarios) if self.objection(one) for each in one}
        return tuple(each for each in scenarios if id(each) not in left)


EVERYTHING = Selection()


@dataclass(frozen=True)
class Reading:
    """How a command was told to read its files."""

    encoding: str | None = None
    selection: Selection = EVERYTHING


def by_session(scenarios: Iterable[Scenario]) -> list[Session]:
    """The conversations that share a `session_key`, together. One with none stands alone."""
    sessions: dict[object, list[Scenario]] = {}
    for number, scenario in enumerate(scenarios):
        sessions.setdefault(scenario.session_key or number, []).append(scenario)
    return [tuple(session) for session in sessions.values()]


def selection_of(since: Day = None, until: Day = None, successful_only: bool = False) -> Selection:
    """The selection that a user asked for, with days as dates or as text such as "2026-05-01"."""
    return Selection(since=_day(since), until=_day(until), successful_only=successful_only)


def _day(value: Day) -> date | None:
    try:
        return None if value is None else date.fromisoformat(str(value).partition(" ")[0])
    except ValueError:
        raise MemdashError(f'"{value}" is no day. Write it year first, like 2026-05-01.') from None
