"""The visitor's imports: each receipt, kept with the conversations that came of it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memdash.conversation.join import joined
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Imported, Receipt
from memdash.ui import state
from memdash.ui.tab import current_tab

# With more in one import, the visitor picks or joins. An agent's sessions are each a test case.
_MOST_CHATS_AT_ONCE = 20
_MOST_LOGS_AT_ONCE = 200


@dataclass(frozen=True)
class Import:
    key: str  # from the content, so that a file has one record however often it comes
    receipt: Receipt
    names: tuple[str, ...] = ()  # of its conversations in the workspace

    @property
    def waiting(self) -> tuple[Scenario, ...]:
        """Its conversations that the visitor has not added yet."""
        return current_tab().workspace.shelf(f"import {self.key}")

    def leave_waiting(self, scenarios: Iterable[Scenario]) -> None:
        current_tab().workspace.shelve(f"import {self.key}", tuple(scenarios))


_IMPORTS: state.Kept[tuple[Import, ...]] = state.Kept(
    "imports", tuple[Import, ...], (), "workspace"
)


def current() -> list[Import]:
    """Those that still have a conversation, the latest last."""
    own = {scenario.name for scenario in state.own_scenarios()}
    alive = (replace(e, names=tuple(filter(own.__contains__, e.names))) for e in _IMPORTS.get())
    return [each for each in alive if each.names or each.waiting]


def receipts_of(scenarios: Iterable[Scenario]) -> list[Receipt]:
    """The receipts of the imports that these conversations came from, also if joined since."""
    names = {scenario.name for scenario in scenarios}
    return [each.receipt for each in current() if names.intersection(each.names)]


def keep(imported: Imported, *, add_all: bool = False) -> tuple[Scenario, ...]:
    """Record an import, and add and select its conversations unless they are too many.
    Returns those that it selected, as they were kept."""
    scenarios = imported.scenarios
    key = hashlib.sha256("".join(each.digest for each in scenarios).encode()).hexdigest()[:16]
    earlier = next((each.names for each in current() if each.key == key), ())
    record = Import(key, imported.receipt, earlier)
    logs = sum(any(turn.calls for turn in each.turns) for each in scenarios)
    most = _MOST_LOGS_AT_ONCE if logs * 2 > len(scenarios) else _MOST_CHATS_AT_ONCE
    if add_all or len(scenarios) <= most:
        return _add(record, scenarios)
    record.leave_waiting(each for each in scenarios if each.name not in earlier)
    _store(record)
    return ()


def pick(record: Import, chosen: Sequence[Scenario], joined_name: str | None = None) -> None:
    """Add some of an import's waiting conversations, apart or as one. The rest go on waiting."""
    names, waiting = {scenario.name for scenario in chosen}, record.waiting
    _add(record, [joined(chosen, joined_name)] if joined_name else chosen)
    record.leave_waiting(each for each in waiting if each.name not in names)


def join(chosen: Sequence[Scenario], name: str) -> None:
    """Put one conversation in the place of several, and hand their receipts on to it."""
    whole, records = joined(chosen, name), current()
    parts = {scenario.name for scenario in chosen}
    state.remove_scenario(*parts)
    (kept,) = state.add_scenarios([whole])
    renamed = ((each, (kept.name if n in parts else n for n in each.names)) for each in records)
    _IMPORTS.set(tuple(replace(each, names=tuple(dict.fromkeys(n))) for each, n in renamed))


def remove(names: Iterable[str]) -> None:
    state.remove_scenario(*names)
    _IMPORTS.set(tuple(current()))  # so that a later conversation of that name gets no receipt


def _add(record: Import, scenarios: Sequence[Scenario]) -> tuple[Scenario, ...]:
    kept = state.add_scenarios(scenarios)
    names = dict.fromkeys([*record.names, *(scenario.name for scenario in kept)])
    _store(replace(record, names=tuple(names)))
    return kept


def _store(record: Import) -> None:
    _IMPORTS.set((*(each for each in current() if each.key != record.key), record))
