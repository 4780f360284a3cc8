"""Files from the Hugging Face hub, fetched once and then read from its cache."""

from pathlib import Path

from memdash.core import MemdashError, Progress, missing_extra, no_progress


def fetch(repo: str, filename: str, progress: Progress = no_progress) -> Path:
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError:
        raise missing_extra("Fetching a model", "tokenizer") from None

    try:
        cached = try_to_load_from_cache(repo, filename)
        if isinstance(cached, str):
            return Path(cached)
        progress(0, f"Fetching {repo}")
        return Path(hf_hub_download(repo, filename))
    except Exception as error:  # the hub's client has many error types, and so has its transport
        raise MemdashError(
            f"Could not fetch {filename} of {repo} ({type(error).__name__}). "
            "Check the name and the connection, or use a local copy."
        ) from error
