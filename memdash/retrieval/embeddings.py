"""Sentence embeddings from MiniLM through onnxruntime."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from diskcache import Cache

from memdash.core import MemdashError, Progress, missing_extra, no_progress
from memdash.hub import fetch
from memdash.paths import data_folder, private_cache

MODEL = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "MEMDASH_EMBEDDINGS_DIR"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256  # what the model was made for; its tokenizer.json stops at 128
_LONGEST_TEXT = 4_000  # characters, which is well past that


class OnnxEmbedder:
    def __init__(self, weights: Path, tokenizer: Path, home: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # one short text is too little work to share out
        try:
            self._session = onnxruntime.InferenceSession(
                str(weights), settings, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        except Exception as error:  # both libraries raise plain Exceptions
            raise MemdashError(
                f"Could not load the embedding model in {tokenizer.parent}: {error}. "
                f"Replace it with a fresh copy of {MODEL}."
            ) from error
        self._truncation = Truncation(max_length=_MOST_TOKENS)
        self._inputs = [each.name for each in self._session.get_inputs()]
        model_id = hashlib.sha256(weights.read_bytes()).hexdigest()[:16]
        self._cache = _open_cache(home / "cache" / f"vectors-{model_id}-{_MOST_TOKENS}")
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            return np.array([self._vector(text) for text in texts], np.float32)

    def _vector(self, text: str) -> np.ndarray:
        """Kept on disk by the hash of the text. The text itself is not stored."""
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if (stored := self._cache.get(key)) is None:
            stored = self._cache[key] = self._compute(text).tobytes()
        return np.frombuffer(stored, np.float32)

    def _compute(self, text: str) -> np.ndarray:
        # One text at a time: a quantised model's output depends on the rest of its batch.
        whole = text[:_LONGEST_TEXT].encode(errors="replace").decode()
        encoding = self._tokenizer.encode(whole, padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        vector = states[0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), np.float32)


def load_embedder(progress: Progress = no_progress) -> OnnxEmbedder:
    """From the folder that MEMDASH_EMBEDDINGS_DIR names, or else from the hub."""
    try:
        import onnxruntime
        import tokenizers  # noqa: F401
    except ImportError:
        raise missing_extra("Searching by embeddings", "embeddings") from None
    onnxruntime.disable_telemetry_events()
    if folder := os.environ.get(FOLDER_VARIABLE):
        weights, tokenizer = _files_in(Path(folder))
    else:
        weights, tokenizer = fetch(MODEL, _WEIGHTS[0], progress), fetch(MODEL, "tokenizer.json")
    return _shared_embedder(weights, tokenizer, data_folder())


_shared_embedder = cache(OnnxEmbedder)


def _open_cache(folder: Path) -> Cache | dict[bytes, bytes]:
    try:
        return private_cache(folder.absolute())
    except (OSError, sqlite3.Error):  # a cache that cannot be kept costs time and nothing else
        return {}


def _files_in(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise MemdashError(
            f"{FOLDER_VARIABLE} names {folder}, which needs tokenizer.json and {_WEIGHTS[0]}. "
            f"Copy them there from {MODEL}."
        )
    return weights, folder / "tokenizer.json"
