"""Real token counts from a tokenizer.json, in place of the estimate."""

import re
from functools import lru_cache
from pathlib import Path

from memdash import hub
from memdash.core import MemdashError, TokenCounter, missing_extra

_FILE = "tokenizer.json"
_MODEL_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def load_counter(name_or_path: str) -> TokenCounter:
    """Counts with a tokenizer.json, a folder that holds one, or a Hugging Face model's."""
    path = _locate(name_or_path.strip())
    return _counter(path, path.stat().st_mtime_ns)


def _locate(name_or_path: str) -> Path:
    try:
        path = Path(name_or_path).expanduser()
        for candidate in (path, path / _FILE):
            if candidate.is_file():
                return candidate
        is_folder = path.is_dir()
    except (OSError, RuntimeError):  # too long for a path, or the home of no known user
        is_folder = False
    if is_folder or name_or_path.endswith(".json") or not _MODEL_NAME.fullmatch(name_or_path):
        raise MemdashError(
            f'There is no tokenizer at "{name_or_path}". Give the path of a {_FILE}, '
            "or a model's name such as openai-community/gpt2."
        )
    return hub.fetch(name_or_path, _FILE)


@lru_cache(maxsize=4)
def _counter(path: Path, modified: int) -> TokenCounter:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise missing_extra("Counting with a real tokenizer", "tokenizer") from None
    try:
        tokenizer = Tokenizer.from_file(str(path)).compile()
    except Exception:  # the library's errors have no common type, and may quote the file
        raise MemdashError(
            f"{path} is not a tokenizer. Use the {_FILE} from a Hugging Face model's files."
        ) from None

    def count(text: str) -> int:
        # An encoder's tokenizer may pad and truncate, which would give every text one length.
        whole = text.encode("utf-8", "replace").decode()
        return len(tokenizer.encode(whole, add_special_tokens=False, padding=None, truncation=None))

    return count
