"""A small OpenAI-compatible server on loopback that misbehaves on request."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memdash.llm.endpoint import Endpoint

KEY = "sk-test-0123456789"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 7


def completion(content, finish_reason="stop", **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return 200, {"choices": [choice], "usage": usage}


def failure(status, message="No."):
    return status, {"error": {"message": message}}


def role_of(body):
    return body["response_format"]["json_schema"]["name"]


def text_of(body):
    return body["messages"][-1]["content"]


def sensible(body):
    """Just enough of a model for conversations about who owns what."""
    role, text = role_of(body), text_of(body)
    if role == "reader":
        return completion({"answer": re.findall(r"Team \w+", text)[-1:]})
    if role == "extractor":
        owners = re.findall(r"(\w+) is with (Team \w+)", text.rpartition("Last message:")[2])
        facts = [
            {"subject": thing, "predicate": "looked after by", "object": team, "negated": False}
            for thing, team in owners
        ]
        return completion({"facts": facts})
    if role == "summariser":
        return completion({"lines": re.findall(r"\w+ is with Team \w+", text)[-2:]})
    episode = int(re.findall(r"^(\d+)\. ", text, re.MULTILINE)[-1])
    lesson = {"text": "Ask the owner.", "reason": "It worked.", "episodes": [episode]}
    return completion({"lessons": [{**lesson, "replaces": None}], "gaps": []})


class Fake:
    def __init__(self):
        self.respond = sensible  # body -> (status, JSON or bytes[, headers]), or None to hang up
        self.bodies, self.keys, self.headers = [], [], []
        self.url = ""

    def endpoint(self, **settings):
        return Endpoint(self.url, "tiny", KEY, **settings)

    def environment(self):
        return {"MEMDASH_LLM_URL": self.url, "MEMDASH_LLM_MODEL": "tiny", "MEMDASH_LLM_KEY": KEY}

    def script(self, *responses):
        """These responses in turn, and then sensible ones."""
        waiting = list(responses)
        self.respond = lambda body: waiting.pop(0) if waiting else sensible(body)


@contextmanager
def serve_fake():
    fake = Fake()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            fake.bodies.append(body)
            fake.headers.append(str(self.headers))
            fake.keys.append(self.headers.get("Authorization", "").removeprefix("Bearer "))
            if (response := fake.respond(body)) is None:
                return
            status, payload, *extra = response
            data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
            headers = {"Content-Length": len(data), "Content-Type": "application/json"}
            headers["Retry-After-Ms"] = 1  # keeps the back-off out of the suite's time
            with suppress(ConnectionError):  # a client that timed out has gone
                self.send_response(status)
                for name, value in (headers | dict(*extra)).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        fake.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield fake
        finally:
            server.shutdown()
