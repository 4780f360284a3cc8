"""Any memory in an agent's loop, cut to its budget exactly as it was in the comparison."""

import os
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from memdash.bench.context import arrange, fit, shortlist
from memdash.bench.parts import build_parts, memory_options
from memdash.core import EPISODE_FIELDS, Fact, MemdashError, Memory, Turn
from memdash.library.choice import Choice, chosen_spec
from memdash.memories.registry import memory_kind
from memdash.scenario.dates import read_time
from memdash.scenario.model import Scenario

if TYPE_CHECKING:
    from memdash.memories.durable import DurableGraphMemory

_DETAILS = ("session", "role", *EPISODE_FIELDS)


class AgentMemory:
    """One conversation's memory, for one thread.

    With a `path`, the graph lives in that SQLite file, which other processes may share.
    `settings` are budget, embeddings, tokenizer, graph_cap, aliases and many_valued.
    """

    def __init__(
        self,
        memory: Choice = "graph",
        *,
        path: str | os.PathLike[str] | None = None,
        system: str | None = None,
        **settings: Any,
    ) -> None:
        spec = chosen_spec(memory, settings)
        self._kind = memory_kind(spec.memories[0])
        if len(spec.memories) > 1 or self._kind.ceiling:
            raise MemdashError(
                "An agent needs one memory that works without labels, such as graph."
            )
        if spec.protocol != "fair" or spec.context_limit:
            raise MemdashError("protocol and context_limit are for comparisons. Set a budget.")
        if path is not None and self._kind.name != "graph":
            raise MemdashError(
                f"Only graph can be kept in a file. Leave the path out for {memory}."
            )
        scenario = Scenario("agent", (), system=system)
        self._options = memory_options(scenario, spec, build_parts(spec), labelled=False)
        self._dated: dict[int, Turn] = {}  # without their text, so that a memory can forget it
        self._last = 0
        self._file: DurableGraphMemory | None = None
        if path is not None:
            from memdash.memories import durable

            self._file = durable.DurableGraphMemory(os.fspath(path), self._options)
        self._memory: Memory = self._file or self._kind.factory(self._options)

    def observe(
        self, speaker: str, text: str, *, at: datetime | str | None = None, **details: str | None
    ) -> int:
        """Takes in a turn and returns its number. With a path, it is on disk by then.

        `details` are session, role, thought, action, outcome and feedback.
        """
        given = {name: value for name, value in details.items() if value is not None}
        for name, value in {"speaker": speaker, "text": text, **given}.items():
            if name not in ("speaker", "text", *_DETAILS):
                raise MemdashError(f'A turn has no "{name}". Choose from: {", ".join(_DETAILS)}.')
            if not isinstance(value, str):
                raise MemdashError(f"The turn's {name} is {value!r}. Make it a string.")
        turn = Turn(self._last + 1, speaker, text, None if at is None else read_time(at), **given)
        if self._file:
            return self._file.append(turn)
        self._note(turn)
        self._memory.observe(turn)
        return turn.number

    def recall(self, question: str, budget: int | None = None) -> list[str]:
        """The lines to put before the question, in turn order. `history` ignores the budget."""
        budget = self._options.budget if budget is None else budget
        if budget < 1:
            raise MemdashError(f"The budget is {budget}. Use 1 or more.")
        ranked = self._memory.recall(question)
        if self._kind.uncut:
            return list(arrange(ranked, self._dated).lines)
        head = shortlist(ranked, budget)
        for turn in self._file.turns(after=self._last) if self._file else ():
            self._note(turn)
        return list(fit(head, self._dated, budget, self._options.count_tokens).lines)

    def facts(self) -> list[Fact]:
        """The graph's whole history. A current fact's `superseded_at` is None."""
        if not hasattr(self._memory, "facts"):
            raise MemdashError(f"{self._kind.name} keeps no facts. Use graph.")
        return list(self._memory.facts())

    def close(self) -> None:
        if self._file:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _note(self, turn: Turn) -> None:
        self._last = turn.number
        if turn.at:
            self._dated[turn.number] = Turn(turn.number, "", "", turn.at)
