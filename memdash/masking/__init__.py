"""Keeps keys, tokens and passwords out of all that is shown or exported to people.

A password is recognised where it stands in its field, but may be shown anywhere: as a graph's
node, or as a missing value. So whoever loads conversations calls `watch`, and each way out (the
terminal, the widgets, the memo, the exports) calls `masked`. Nothing that is scored or stored does.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from memdash.english.counts import counted
from memdash.masking.detect import secrets_in
from memdash.masking.mask import Mask

SHOW_VARIABLE = "MEMDASH_SHOW_SECRETS"

Value = TypeVar("Value")


class HasSecrets(Protocol):
    @property
    def secrets(self) -> tuple[str, ...]: ...


# Not a global: one visitor's passwords must not show, as masks, in the text of another.
_mask: ContextVar[Mask | None] = ContextVar("mask", default=None)


@contextmanager
def masking(conversations: Iterable[HasSecrets] = ()) -> Iterator[None]:
    """Within the block, `masked` hides these conversations' secrets, and any that are watched.

    >>> from types import SimpleNamespace
    >>> with masking([SimpleNamespace(secrets=("tulip-88",))]):
    ...     masked({"Answer": ["tulip-88", 3]})
    {'Answer': ['[secret 1]', 3]}
    """
    token = _mask.set(_mask.get() or Mask())
    try:
        watch(conversations)
        yield
    finally:
        _mask.reset(token)


def watch(conversations: Iterable[HasSecrets]) -> None:
    """Hide these conversations' secrets too, until the enclosing `masking` block ends."""
    if _is_on() and (mask := _mask.get()):
        mask.add(secret for each in conversations for secret in each.secrets)


def masked(value: Value) -> Value:
    """A text, or plain data with texts in it, without the secrets that are being watched.

    Outside any `masking` block, each text loses the secrets that can be recognised in it alone.
    """
    mask = _mask.get()
    return _applied(mask.apply if mask else masked_unread, value)


def unmasked(value: Value) -> Value:
    """What a person made of a `masked` text, such as an edited question, with its secrets back."""
    mask = _mask.get()
    return _applied(mask.undo, value) if mask else value


def masked_unread(text: str) -> str:
    """`masked` for a text that may be in no conversation, such as a line that cannot be read."""
    mask = _mask.get() or Mask()
    if _is_on():
        mask.add(secrets_in(text))
    return mask.apply(text)


def count_secrets(conversations: Iterable[HasSecrets]) -> int:
    """How many different secrets they hold. None count while masking is switched off."""
    return len({secret for each in conversations for secret in each.secrets}) if _is_on() else 0


def masking_note(conversations: Iterable[HasSecrets]) -> str:
    """How many secrets are masked, as a sentence. It is empty if there are none."""
    if not (count := count_secrets(conversations)):
        return ""
    return (
        f"Masked {counted(count, 'secret')} (keys, tokens or passwords), shown as [secret N]. "
        "Scores and bills use the real text."
    )


def _is_on() -> bool:
    return os.environ.get(SHOW_VARIABLE) != "1"


def _applied(apply: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, str):
        return apply(value)
    if isinstance(value, dict):
        return {key: _applied(apply, inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        items = [_applied(apply, inner) for inner in value]
        return items if isinstance(value, list) else tuple(items)
    return value
