"""The settings of a run, each declared once.

A setting's flag, sidebar widget, URL parameter, library argument and place in the memo's command
all follow from its field in `Spec`. A field of `MemoryOptions` with the same name gets its value.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from memdash.core import MemdashError
from memdash.memories.options import DEFAULT_BUDGET
from memdash.memories.registry import DEFAULT_MEMORIES

PROTOCOLS = ("fair", "article")
MODEL_ROLES = ("reader", "extractor", "summariser", "reflector")


@dataclass(frozen=True)
class Single:
    """A setting with one value. Its flag and its URL parameter have the field's name."""

    label: str  # in the sidebar
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    step: int | None = None  # makes it a whole number, of 1 or more
    advanced: bool = True
    shapes_graph: bool = False  # so the commands that only build a graph take it too


@dataclass(frozen=True)
class Correction:
    """A repeatable flag that adds items to one of the Graph page's lists of corrections."""

    name: str  # the flag, with underscores for its hyphens
    metavar: str
    help: str
    read: Callable[[str], Iterable[tuple[Any, ...]]]  # the items in one use of the flag
    write: Callable[..., str | None]  # an item as the flag's text; None if it is another flag's


def split_list(values: Sequence[str] | None) -> tuple[str, ...]:
    """The distinct items of a flag that may be repeated, or separated by commas."""
    items = (item.strip() for value in values or () for item in value.split(","))
    return tuple(dict.fromkeys(item for item in items if item))


def _read_alias(text: str) -> Iterator[tuple[str, str]]:
    said, _, name = (part.strip() for part in text.partition("="))
    if not (said and name):
        raise MemdashError(f'--alias is "{text}". Write it as "the auth module=AuthModule".')
    yield said, name


def _relations(name: str, text: str, *, many: bool) -> Correction:
    return Correction(
        name,
        "A,B",
        text,
        lambda names: ((each.upper(), many) for each in split_list([names])),
        lambda relation, is_many: relation if is_many == many else None,
    )


@dataclass(frozen=True)
class Spec:
    """The settings of a run: plain values that are safe to store, print and hash."""

    memories: tuple[str, ...] = DEFAULT_MEMORIES
    budget: Annotated[
        int,
        Single(
            "Budget (tokens a question)",
            "The most tokens that a memory may send. Full history alone is never cut.",
            step=32,
            advanced=False,
        ),
    ] = DEFAULT_BUDGET
    protocol: Annotated[
        str,
        Single(
            "Protocol",
            "fair: every memory sees plain text, has the same budget and shares one reader. "
            "article: the rules of the published benchmark, which has no budget.",
            choices=PROTOCOLS,
            advanced=False,
        ),
    ] = "fair"
    embeddings: Annotated[
        bool,
        Single(
            "Embeddings",
            "Match by meaning as well as by words, in every memory that can. Needs the "
            '"embeddings" extra, and fetches a 23 MB model once.',
            advanced=False,
        ),
    ] = False
    tokenizer: Annotated[
        str | None,
        Single(
            "Tokenizer",
            "Count tokens exactly, with a Hugging Face model's tokenizer.json, which is fetched "
            "once. Without it they are estimated.",
            "NAME|PATH",
        ),
    ] = None
    context_limit: Annotated[
        int | None,
        Single(
            "Context limit (tokens)",
            'The model\'s window. A longer prompt fails as "prompt too long".',
            step=1000,
        ),
    ] = None
    graph_cap: Annotated[
        int | None,
        Single(
            "Graph cap (turns)",
            "The most turns that the graph keeps. Superseded and long-unmentioned ones go first.",
            step=50,
            shapes_graph=True,
        ),
    ] = None
    aliases: Annotated[
        tuple[tuple[str, str], ...],  # on top of each scenario's own
        Correction(
            "alias", "SAID=NAME", "Another name for an entity.", _read_alias, "{}={}".format
        ),
    ] = ()
    many_valued: Annotated[
        tuple[tuple[str, bool], ...],
        _relations("many_valued", "Relations that keep all their values.", many=True),
        _relations("one_valued", "Relations whose new value replaces the old.", many=False),
    ] = ()
    model: str | None = None
    model_roles: tuple[str, ...] = ()
    hindsight: Annotated[
        bool | None,
        Single(
            "Hindsight tests",
            "Test whether each request held what the agent went on to use. By default, in "
            "conversations that have tool calls.",
        ),
    ] = None

    def __post_init__(self) -> None:
        if not self.memories:
            raise MemdashError("No memory is chosen. Name at least one, such as graph.")
        for name, setting in SINGLES.items():
            value, words = getattr(self, name), name.replace("_", " ")
            if setting.choices and value not in setting.choices:
                choices = " or ".join(setting.choices)
                raise MemdashError(f'There is no {words} "{value}". Use {choices}.')
            if (
                setting.step
                and value is not None
                and not (isinstance(value, Real) and float(value) >= 1)
            ):
                raise MemdashError(f"The {words} is {value!r}. Use 1 or more.")
        for role in self.model_roles:
            if role not in MODEL_ROLES:
                raise MemdashError(
                    f'"{role}" is not a role. Choose from: {", ".join(MODEL_ROLES)}.'
                )


@dataclass(frozen=True)
class SetUp:
    """One memory at one budget."""

    memory: str
    budget: int | None  # None: it takes no budget

    def applied(self, spec: Spec) -> Spec:
        """The settings of a run that tries this set-up alone."""
        return replace(spec, memories=(self.memory,), budget=self.budget or spec.budget)


def portable(spec: Spec) -> Spec:
    """The spec without this machine's folders, for a file that goes to other people."""
    return replace(spec, tokenizer=_local_name(spec.tokenizer), model=_local_name(spec.model))


def _local_name(name_or_path: str | None) -> str | None:
    """A model's name as it is, or the last part of a path."""
    if not name_or_path:
        return None
    path = Path(name_or_path)
    is_path = path.is_absolute() or name_or_path.startswith(("~", ".")) or os.path.exists(path)
    return path.name if is_path else name_or_path


_DECLARED = [
    (name, declaration)
    for name, hint in get_type_hints(Spec, include_extras=True).items()
    for declaration in getattr(hint, "__metadata__", ())
]
TYPES: Mapping[str, Any] = get_type_hints(Spec)
SINGLES = {name: each for name, each in _DECLARED if isinstance(each, Single)}
CORRECTIONS = [(name, each) for name, each in _DECLARED if isinstance(each, Correction)]
SETTINGS = tuple(dict.fromkeys(name for name, _ in _DECLARED))
