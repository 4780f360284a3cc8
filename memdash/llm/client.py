"""The only code that contacts a model."""

import json
import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from memdash.core import MemdashError, missing_extra
from memdash.llm.endpoint import Endpoint, ambient_headers, is_openai_tools_url
from memdash.llm.messages import AGENT, Action, Reply, Request
from memdash.llm.refusals import fix_if_hopeless, wants_a_shorter_reply
from memdash.text import estimate_tokens

# The SDK retries timeouts, 429s and 5xx with exponential back-off, and honours Retry-After.
RETRIES = 3
_QUOTED_CHARACTERS = 200
_NEGOTIABLE = ("max_tokens", "temperature", "response_format")
_BOUND = "maxItems"  # small local models loop without it, and some gateways refuse it
_SHORTEST_REPLY = 64  # tokens; a server with no room for this has no room for the prompt
_SMALLEST_WINDOW = 1000  # tokens


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] = "{}"


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    tool_calls: list[_ToolCall] | None = None
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    """The part of a response that is read. The SDK's own types validate nothing."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        try:
            import openai
        except ImportError:
            raise missing_extra("A language model", "llm") from None
        self._endpoint = endpoint
        self._unsupported: frozenset[str] = frozenset()
        self._reached = False
        key = endpoint.key or "none"  # left empty, the SDK would take OPENAI_API_KEY
        headers: dict[str, Any] = {}
        if not is_openai_tools_url(endpoint.url):
            headers = dict.fromkeys(ambient_headers(), openai.Omit())
            headers["Authorization"] = f"Bearer {key}"
        self._sdk = openai.OpenAI(
            base_url=endpoint.url,
            api_key=key,
            default_headers=headers,
            timeout=endpoint.timeout,
            max_retries=RETRIES,
            # A redirect would take the conversation to a host that the operator never named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def send(self, request: Request, longest: int | None = None) -> Reply:
        """A reply, usable or not. Raises MemdashError when no other request could succeed."""
        import openai

        longest = longest or self._endpoint.max_tokens
        parameters = self._parameters(request, longest)
        schema = parameters.get("response_format")
        try:
            response = self._sdk.chat.completions.with_raw_response.create(**parameters)
        except openai.APITimeoutError:
            return Reply(problem=f"gave no reply within {self._endpoint.timeout:g} s")
        except openai.APIConnectionError:
            if self._reached:
                return Reply(problem="dropped the connection")
            raise MemdashError(
                f"Nothing answers at {self._endpoint.host}. "
                "Start the model's server, or correct MEMDASH_LLM_URL or --llm-url."
            ) from None
        except openai.APIStatusError as error:
            self._reached = True
            status, body = error.status_code, error.body
        else:
            self._reached = True
            return self._read(request, response.text)

        said = str(body.get("message", body) if isinstance(body, dict) else body or "")
        answer = f"answered {status} ({self._quote(said) or 'no reason given'})"
        if fix := fix_if_hopeless(status, body):
            raise MemdashError(f"The server at {self._endpoint.host} {answer}. {fix}")
        if status == 400 and wants_a_shorter_reply(said):
            if longest > _SHORTEST_REPLY:
                return self.send(request, longest // 2)
        elif status == 400 and _BOUND in str(schema) and re.search(f"{_BOUND}|schema", said):
            self._unsupported |= {_BOUND}
            return self.send(request, longest)
        elif status == 400 and (
            refused := {n for n in _NEGOTIABLE if n in parameters and n in said}
        ):
            self._unsupported |= refused
            return self.send(request, longest)
        return Reply(problem=answer)

    def close(self) -> None:
        self._sdk.close()

    def _parameters(self, request: Request, longest: int) -> dict[str, Any]:
        shape = request.shape.model_json_schema()
        if _BOUND in self._unsupported:
            shape = json.loads(json.dumps(shape), object_hook=_unbounded)
        schema = {"name": request.role, "strict": True, "schema": shape}
        # Older servers know only the first name, and reasoning models only the second.
        limit = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
        # Exports can hold half of a surrogate pair, which UTF-8 cannot carry.
        content = request.content.encode(errors="replace").decode()
        job = {
            "messages": [
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": content},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        asked = json.loads(content) if request.role == AGENT else job
        parameters = {"model": self._endpoint.model, **asked, "temperature": 0, limit: longest}
        return {name: value for name, value in parameters.items() if name not in self._unsupported}

    def _read(self, request: Request, body: str) -> Reply:
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            return Reply(problem="sent something that is not a chat completion")
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = choice.message.content or ""
        if request.role == AGENT:
            called = (each.function for each in choice.message.tool_calls or ())
            calls = [(each.name, _as_text(each.arguments)) for each in called]
            text = Action(text=text, calls=calls).model_dump_json()
        reply = Reply(
            text,
            usage.prompt_tokens or request.input_tokens,
            usage.completion_tokens or estimate_tokens(text),
        )
        # Every word is a token at least. Ollama, for one, cuts a long prompt without a word.
        if _SMALLEST_WINDOW <= reply.input_tokens < 0.8 * len(request.content.split()):
            return replace(
                reply,
                problem=f"read only {reply.input_tokens:,} of the prompt's {request.input_tokens:,}"
                " tokens: its server cut the prompt (raise the server's context length)",
            )
        if choice.message.refusal or choice.finish_reason == "content_filter":
            reason = self._quote(choice.message.refusal or "content filter")
            return replace(reply, problem=f"refused ({reason})")
        if choice.finish_reason == "length":
            return replace(reply, problem="was cut off (see MEMDASH_LLM_MAX_TOKENS)")
        try:
            request.parse(text)
        except ValidationError as error:
            first = error.errors()[0]
            fault = ": ".join((*map(str, first["loc"]), first["msg"]))
            return replace(reply, problem=f"sent a malformed reply ({self._quote(fault)})")
        return reply

    def _quote(self, text: str) -> str:
        """A server's own words, short and without the key, which some servers echo."""
        if self._endpoint.key:
            text = text.replace(self._endpoint.key, "[key]")
        return " ".join(text.split())[:_QUOTED_CHARACTERS]


def _as_text(arguments: str | dict[str, Any]) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _unbounded(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in schema.items() if key != _BOUND}
