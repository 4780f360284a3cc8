"""The flags of a run's settings, which follow from their declarations in `Spec`."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Annotated, Any

from memdash.cli.flags import Flags, flag
from memdash.core import MemdashError
from memdash.memories.registry import DEFAULT_MEMORIES, load_plugins
from memdash.replay.spec import CORRECTIONS, SETTINGS, SINGLES, TYPES, Spec, split_list


def only(*names: str) -> Flags:
    """The flags of these fields of `Spec`, which reach the command as a Spec."""
    return Flags(list(_parameters(names)), _spec)


def all_but(*names: str) -> Flags:
    return only(*(name for name in ("memories", *SETTINGS) if name not in names))


def _parameters(names: tuple[str, ...]) -> Iterator[inspect.Parameter]:
    if "memories" in names:
        text = f"The memories to compare. [default: {','.join(DEFAULT_MEMORIES)}]"
        yield flag("memories", list[str] | None, None, "--memory", metavar="A,B", help=text)
    for name, setting in SINGLES.items():
        if name in names:
            spelt = f"--{name.replace('_', '-')}"
            if TYPES[name] == bool | None:
                spelt += f"/--no-{spelt[2:]}"
            metavar = "N" if setting.step else setting.metavar or "|".join(setting.choices) or None
            default = getattr(Spec, name)
            yield flag(name, TYPES[name], default, spelt, metavar=metavar, help=setting.help)
    for name, each in CORRECTIONS:
        if name in names:
            text = f"{each.help} Repeatable."
            yield flag(each.name, list[str] | None, None, metavar=each.metavar, help=text)


def memory_names(values: list[str] | None) -> tuple[str, ...]:
    """The memories in a flag, checked. Any `module:factory` among them is imported."""
    with redirect_stdout(sys.stderr):  # a plug-in may print as it is imported
        return load_plugins(split_list(values))


def _spec(memories: list[str] | None = None, **given: Any) -> Spec:
    names = memory_names(memories) if memories else DEFAULT_MEMORIES
    lists: dict[str, Any] = {name: () for name, _ in CORRECTIONS}
    for name, correction in CORRECTIONS:
        texts = given.pop(correction.name, None) or ()
        lists[name] += tuple(dict.fromkeys(item for t in texts for item in correction.read(t)))
    for relation, many in lists["many_valued"]:
        if (relation, not many) in lists["many_valued"]:
            raise MemdashError(f"{relation} is in --many-valued and in --one-valued. Keep one.")
    return Spec(names, **given, **lists)


CORRECTED = tuple(name for name, _ in CORRECTIONS)
GraphSettings = Annotated[
    Spec, only(*CORRECTED, *(name for name, each in SINGLES.items() if each.shapes_graph))
]
