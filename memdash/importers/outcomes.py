"""Whether a run succeeded, where its log or its benchmark's grader says so."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from memdash.conversation.values import json_or_text
from memdash.core import MemdashError
from memdash.importers.formats.interface import WRONG_SHAPE, Json
from memdash.importers.syntax.members import Member

_FULL_REWARD = 1 - 1e-6


def outcome_of(record: Json) -> bool | None:
    """A record's own verdict: a flag, or a reward from 0 to 1, of which only 1 is a success."""
    for key in ("succeeded", "success", "resolved", "reward"):
        if isinstance(value := json_or_text(str(record.get(key)).lower()), int | float):
            return value >= _FULL_REWARD
    return None


class Grades:
    """The verdicts that SWE-bench and Harbor write to files of their own, beside the logs."""

    def __init__(self) -> None:
        self._instances: dict[str, list[tuple[PurePosixPath, bool | None]]] = {}
        self._trials: dict[PurePosixPath, bool | None] = {}

    def take(self, members: Sequence[Member]) -> list[Member]:
        """Read the members that hold verdicts, and return the others."""
        return [member for member in members if not self._took(member)]

    def of(self, log: PurePosixPath) -> bool | None:
        # A folder may hold several runs of one instance, so the nearest report counts.
        if reports := self._instances.get(log.name.partition(".traj")[0]):
            return max(reports, key=lambda each: len({*each[0].parents} & {*log.parents}))[1]
        return next((self._trials[each] for each in log.parents if each in self._trials), None)

    def _took(self, member: Member) -> bool:
        if member.path.name not in ("report.json", "result.json"):
            return False
        with suppress(MemdashError, RecursionError, *WRONG_SHAPE):
            report = json.loads(member.read())
            if "verifier_result" in report:
                self._trials[member.path.parent] = outcome_of(report["verifier_result"]["rewards"])
                return True
            by_instance = {member.path.parent.name: report} if "resolved" in report else report
            ((instance, verdict),) = by_instance.items()
            self._instances.setdefault(instance, []).append((member.path, verdict["resolved"]))
            return True
        return False
