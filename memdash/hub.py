"""Files from the Hugging Face hub, fetched once and then read from its cache."""

from pathlib import Path
from typing import Any

from memdash.core import MemdashError, Progress, missing_extra, no_progress


def fetch(repo: str, filename: str, progress: Progress = no_progress) -> Path:
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tqdm import tqdm
    except ImportError:
        raise missing_extra("Fetching a model", "tokenizer") from None

    class Reporting(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)
            self._received = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self._received += n or 0
            progress(min(1.0, self._received / (self.total or 1)), f"Fetching {repo}")

    try:
        cached = try_to_load_from_cache(repo, filename)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repo, filename, tqdm_class=Reporting))
    except Exception as error:  # the hub's client has many error types, and so has its transport
        raise MemdashError(
            f"Could not fetch {filename} of {repo} ({type(error).__name__}). "
            "Check the name and the connection, or use a local copy."
        ) from error
