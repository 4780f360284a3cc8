"""Replies on disk, so that a stopped run resumes and a rerun is free."""

import hashlib
import json
import sqlite3
from functools import cache, cached_property

from diskcache import Cache
from pydantic import TypeAdapter

from memdash.core import MemdashError
from memdash.llm.messages import Reply, Request, Shape
from memdash.paths import data_folder, private_cache

_REPLY = TypeAdapter(Reply)


class ReplyCache:
    def __init__(self, url: str, model: str) -> None:
        self._source = (url.rstrip("/"), model)
        self._folder = data_folder() / "replies"

    def get(self, request: Request) -> Reply | None:
        """None when the reply is missing or damaged."""
        try:
            reply = _REPLY.validate_json(self._replies.get(self._key(request), b""))
            request.parse(reply.text)
        except ValueError:
            return None
        return reply

    def put(self, request: Request, reply: Reply) -> None:
        self._replies[self._key(request)] = _REPLY.dump_json(reply)

    @cached_property
    def _replies(self) -> Cache:
        try:
            return private_cache(
                self._folder.absolute(), eviction_policy="none"
            )  # they were paid for
        except (OSError, sqlite3.Error) as error:
            raise MemdashError(
                f"The model's replies cannot be kept in {self._folder} ({error}). "
                "Delete that folder, or set MEMDASH_HOME to one that you can write to."
            ) from None

    def _key(self, request: Request) -> str:
        asked = (*self._source, request.instructions, request.content, _schema(request.shape))
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


@cache
def _schema(shape: type[Shape]) -> str:
    return json.dumps(shape.model_json_schema(), sort_keys=True)
