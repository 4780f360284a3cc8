"""How the server tells browsers and their tabs apart: Streamlit's session ends with every reload.

A browser has cookies that no script can read. A tab has an id, which frame.js adds to the address
of its WebSocket. That script must run before Streamlit's own, so it is put into the page here.
"""

import re
import secrets
from pathlib import Path
from urllib.parse import quote

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memdash.store.handover import INVITATION_PARAMETER, redeemed

WORKSPACE = "memdash_workspace"
INVITATION = "memdash_invitation"

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)  # as `secrets.token_urlsafe()` makes them
_TAB = re.compile(r"[0-9a-f]{16}(-back)?")
_TAB_HEADER = "x-memdash-tab"  # a page's script can read the request's headers, but not its address
_HEAD = b"<head><script>%b</script>" % Path(__file__).with_name("frame.js").read_bytes()
_LONGEST_LIFE_SECONDS = 400 * 24 * 3600  # that browsers allow


def secret(name: str) -> str:
    """The secret in one of this visitor's cookies, or an empty string."""
    return _valid(st.context.cookies.get(name), _SECRET)


def tab_id() -> str:
    return _valid(st.context.headers.get(_TAB_HEADER), _TAB).removesuffix("-back")


def came_by_back() -> bool:
    """Whether the page was loaded by the browser's Back or Forward, or has reconnected."""
    return _valid(st.context.headers.get(_TAB_HEADER), _TAB).endswith("-back")


class CookieMiddleware:
    """Gives a browser its secret with each page, and moves an invitation out of the URL."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            request, headers = HTTPConnection(scope), MutableHeaders(scope=scope)
            is_page = scope.get("method") == "GET" and "text/html" in headers.get("accept", "")
            if not is_page:
                headers[_TAB_HEADER] = _valid(request.query_params.get("tab"), _TAB)
            elif invitation := _valid(request.query_params.get(INVITATION_PARAMETER), _SECRET):
                cookie = _cookie(INVITATION, redeemed(invitation), request)
                app = RedirectResponse(
                    f"./{quote(scope['path'].rpartition('/')[2])}", headers={"set-cookie": cookie}
                )
            else:
                for asks_for_less in ("accept-encoding", "if-none-match", "if-modified-since"):
                    del headers[asks_for_less]
                own = _valid(request.cookies.get(WORKSPACE), _SECRET) or secrets.token_urlsafe()
                send = _with_cookie_and_script(send, _cookie(WORKSPACE, own, request))
        await app(scope, receive, send)


def _with_cookie_and_script(send: Send, cookie: str) -> Send:
    async def send_page(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.append("set-cookie", cookie)
            headers["cache-control"] = "private, no-cache"  # a proxy must not hand it on
            del headers["content-length"]
        elif "body" in message:
            message["body"] = message["body"].replace(b"<head>", _HEAD, 1)
        await send(message)

    return send_page


def _valid(text: object, form: re.Pattern[str]) -> str:
    return text if isinstance(text, str) and form.fullmatch(text) else ""


def _cookie(name: str, value: str, request: HTTPConnection) -> str:
    response = Response()
    # Not Strict: a link from another site would arrive with no cookie, and be given a new one.
    response.set_cookie(
        name,
        value,
        _LONGEST_LIFE_SECONDS,
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response.headers["set-cookie"]
