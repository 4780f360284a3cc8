"""An adapter serves every conversation of its agent, and keeps each one's memory apart."""

import threading
from collections.abc import Hashable
from typing import Any

from cachetools import LRUCache

from memdash.library.choice import Choice
from memdash.library.live.conversation import LiveConversation, Sending
from memdash.library.live.forms import Form

_MOST_CONVERSATIONS = 256  # one that was forgotten is read again from its history


class Conversations:
    def __init__(self, memory: Choice, settings: dict[str, Any], form: Form) -> None:
        self.sending, self._form = Sending(memory, **settings), form
        self._live: LRUCache[Hashable, LiveConversation] = LRUCache(_MOST_CONVERSATIONS)
        self._lock = threading.Lock()

    def messages(self, key: Hashable, history: list[Any], model: object) -> list[Any]:
        """Two conversations that share a `key` are only slower: each looks like a rewind."""
        with self._lock:
            if key not in self._live:
                self._live[key] = LiveConversation(self.sending, self._form)
            return self._live[key].messages(history, model if isinstance(model, str) else None)
