"""Sets of flags that are declared once, and reach a command as one argument.

    def command(spec: Annotated[Spec, Flags(parameters, build)]) -> None: ...

Typer sees the parameters in the place of `spec`. The command gets what `build` makes of them.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import typer


@dataclass(frozen=True, eq=False)
class Flags:
    parameters: Sequence[inspect.Parameter]
    build: Callable[..., Any]

    @classmethod
    def of(cls, build: Callable[..., Any]) -> "Flags":
        """The flags that a dataclass declares as its fields, or a function as its parameters."""
        return cls(list(inspect.signature(build).parameters.values()), build)


def flag(name: str, kind: Any, default: Any, *names: str, **option: Any) -> inspect.Parameter:
    """One flag. `names` and `option` are passed to `typer.Option`."""
    annotation = Annotated[kind, typer.Option(*names, **option)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer should see it: with each set's flags as parameters."""
    parameters: list[inspect.Parameter] = []
    sets: dict[str, Flags] = {}
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        declared, *_ = getattr(parameter.annotation, "__metadata__", [None])
        if isinstance(declared, Flags):
            sets[name] = declared
        parameters += declared.parameters if isinstance(declared, Flags) else [parameter]

    @wraps(command)
    def expanded(**given: Any) -> None:
        built = {
            name: flags.build(**{each.name: given.pop(each.name) for each in flags.parameters})
            for name, flags in sets.items()
        }
        command(**given, **built)

    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    expanded.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    )
    return expanded
