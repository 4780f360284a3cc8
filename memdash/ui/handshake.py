"""How the server learns which tab is calling: Streamlit's session ends with every reload.

frame.js goes into the page ahead of Streamlit's own script, and adds the tab's id to the address
of the WebSocket. A script can read only that request's headers, so the id is moved into one.
"""

import re
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADER = "x-memdash-tab"
_SENT = re.compile(r"([0-9a-f]{16})(-back)?")
_HEAD = b"<head><script>%b</script>" % Path(__file__).with_name("frame.js").read_bytes()


def tab_id() -> str:
    return _sent().removesuffix("-back")


def came_by_back() -> bool:
    """Whether the page was loaded by the browser's Back or Forward."""
    return _sent().endswith("-back")


class HandshakeMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            if sent := _SENT.fullmatch(QueryParams(scope["query_string"]).get("tab", "")):
                MutableHeaders(scope=scope)[_HEADER] = sent[0]
        elif scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", ""):
            for asks_for_less in ("accept-encoding", "if-none-match", "if-modified-since"):
                del MutableHeaders(scope=scope)[asks_for_less]
            send = _with_script(send)
        await self._app(scope, receive, send)


def _with_script(send: Send) -> Send:
    is_page = False

    async def send_with_script(message: Message) -> None:
        nonlocal is_page
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if is_page := "text/html" in headers.get("content-type", ""):
                del headers["content-length"]
        elif is_page and "body" in message:
            message["body"] = message["body"].replace(b"<head>", _HEAD, 1)
        await send(message)

    return send_with_script


def _sent() -> str:
    sent = st.context.headers.get(_HEADER)
    return sent if isinstance(sent, str) and _SENT.fullmatch(sent) else ""
