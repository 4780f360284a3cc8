"""Which sessions to use: those of certain days, or those that succeeded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from memdash.conversation.model import Scenario
from memdash.core import MemdashError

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
        """The conversations that it keeps."""
        kept = (session for session in by_session(scenarios) if not self.objection(session))
        return tuple(each for session in kept for each in session)


EVERYTHING = Selection()


def by_session(scenarios: Iterable[Scenario]) -> list[Session]:
    """The conversations that share a `session_key`, together. One with none stands alone."""
    sessions: dict[object, list[Scenario]] = {}
    for number, scenario in enumerate(scenarios):
        sessions.setdefault(scenario.session_key or number, []).append(scenario)
    return [tuple(session) for session in sessions.values()]


def day_of(value: str | date | None, name: str) -> date | None:
    """A day that a user gave, as in "2026-05-01", for the setting called `name`."""
    try:
        return None if value is None else date.fromisoformat(str(value).partition(" ")[0])
    except ValueError:
        raise MemdashError(f'{name} is "{value}". Give a day, year first: 2026-05-01.') from None
