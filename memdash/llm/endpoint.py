"""Where the model is. Only the operator says so, and it never enters a Spec or a Run."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from memdash.core import MemdashError

NO_ENDPOINT = "No model is set up. Set MEMDASH_LLM_URL and MEMDASH_LLM_MODEL, or pass --llm-url."
_OPENAI_URL = "https://api.openai.com/v1"
_NUMBERS = {"concurrency": int, "timeout": float, "max_tokens": int}


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server, and the model to ask for there.

    >>> Endpoint("http://127.0.0.1:8080/v1", "smollm2", key="not-shown", concurrency=2).host
    '127.0.0.1:8080'
    """

    url: str
    model: str
    key: str = field(default="", repr=False)
    concurrency: int = 4
    timeout: float = 60.0  # seconds for one attempt
    max_tokens: int = 2048  # for one reply, a reasoning model's thinking included

    def __post_init__(self) -> None:
        _check_url(self.url)
        if not self.model:
            raise MemdashError("No model is named. Set MEMDASH_LLM_MODEL or pass --llm-model.")
        # An HTTP library would refuse such a key too, and quote it in its error.
        if not (self.key.isascii() and self.key.isprintable()) or " " in self.key:
            raise MemdashError("The model's key has a space or a stray character. Copy it again.")
        for name in _NUMBERS:
            if not 0 < (value := getattr(self, name)) < math.inf:
                raise MemdashError(f"The model's {name} is {value}. Use a number above 0.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def configured_endpoint(
    url: str | None = None,
    model: str | None = None,
    key: str | None = None,
    concurrency: int | None = None,
) -> Endpoint | None:
    """The endpoint in the arguments, or else the environment. There is no default URL."""
    url = (url or configured_url()).rstrip("/")
    if not url:
        return None
    key = key or _variable("MEMDASH_LLM_KEY")
    if not key and is_openai_tools_url(url):
        key = _variable("OPENAI_API_KEY")

    numbers = {} if concurrency is None else {"concurrency": concurrency}
    for name, parse in _NUMBERS.items():
        variable = f"MEMDASH_LLM_{name.upper()}"
        if name not in numbers and (text := _variable(variable)):
            try:
                numbers[name] = parse(text)
            except ValueError:
                raise MemdashError(f'{variable} is "{text}". Use a number, such as 8.') from None
    return Endpoint(url, model or _variable("MEMDASH_LLM_MODEL"), key, **numbers)


def is_openai_tools_url(url: str) -> bool:
    """A key or a header that was exported for other tools goes only where they would send it."""
    return url.rstrip("/") == (_variable("OPENAI_BASE_URL") or _OPENAI_URL).rstrip("/")


def ambient_headers() -> list[str]:
    """The names of the headers that OpenAI's SDK fills from the environment."""
    custom = (
        line.partition(":")[0].strip() for line in _variable("OPENAI_CUSTOM_HEADERS").split("\n")
    )
    named = (name for name in custom if name and name.lower() != "authorization")
    return ["OpenAI-Organization", "OpenAI-Project", *named]


def configured_url() -> str:
    return _variable("MEMDASH_LLM_URL") or _variable("OPENAI_BASE_URL")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _check_url(url: str) -> None:
    # The messages leave the URL out, since a bad one may hold a secret.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise MemdashError(
            "The model's URL is not a web address. Give one such as http://127.0.0.1:8080/v1."
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise MemdashError(
            "The model's URL has a password or a query in it. "
            "Remove that, and put the key in MEMDASH_LLM_KEY."
        )
