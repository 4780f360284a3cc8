"""Replies on disk, one file each, so that a stopped run resumes and a rerun is free."""

import hashlib
import json
import tempfile
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from memdash.core import MemdashError
from memdash.llm.messages import Reply, Request, Shape
from memdash.paths import data_folder

_REPLY = TypeAdapter(Reply)


class ReplyCache:
    def __init__(self, url: str, model: str) -> None:
        self._source = (url.rstrip("/"), model)
        self._folder = data_folder() / "replies"

    def get(self, request: Request) -> Reply | None:
        """None when the reply is missing or damaged."""
        try:
            reply = _REPLY.validate_json(self._path(request).read_bytes())
            request.parse(reply.text)
        except (OSError, ValueError):
            return None
        return reply

    def put(self, request: Request, reply: Reply) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(
                dir=self._folder, suffix=".part", delete=False
            ) as file:
                file.write(_REPLY.dump_json(reply))
            Path(file.name).replace(self._path(request))
        except OSError as error:
            raise MemdashError(
                f"The model's replies cannot be kept in {self._folder}: {error.strerror}. "
                "Set MEMDASH_HOME to a folder that you can write to."
            ) from None

    def _path(self, request: Request) -> Path:
        asked = (*self._source, request.instructions, request.content, _schema(request.shape))
        return self._folder / f"{hashlib.sha256(json.dumps(asked).encode()).hexdigest()}.json"


@cache
def _schema(shape: type[Shape]) -> str:
    return json.dumps(shape.model_json_schema(), sort_keys=True)
