"""The cookies that tell one browser from another. No page and no script can read them."""

import re
import secrets

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memdash.store.handover import INVITATION_PARAMETER, redeemed

WORKSPACE = "memdash_workspace"
INVITATION = "memdash_invitation"

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)  # as `secrets.token_urlsafe()` makes them
_LONGEST_LIFE_SECONDS = 400 * 24 * 3600  # that browsers allow


def secret(name: str) -> str | None:
    """The secret in one of this visitor's cookies."""
    return _valid(st.context.cookies.get(name))


class CookieMiddleware:
    """Gives a browser its secret with each page, and moves an invitation out of the URL."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "GET" and "text/html" in Headers(scope=scope).get("accept", ""):
            request = HTTPConnection(scope)
            if invitation := _valid(request.query_params.get(INVITATION_PARAMETER)):
                headers = {"set-cookie": _cookie(INVITATION, redeemed(invitation), request)}
                app = RedirectResponse("./", headers=headers)
            else:
                own = _valid(request.cookies.get(WORKSPACE)) or secrets.token_urlsafe()
                send = _with_cookie(send, _cookie(WORKSPACE, own, request))
        await app(scope, receive, send)


def _with_cookie(send: Send, cookie: str) -> Send:
    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.append("set-cookie", cookie)
            headers["cache-control"] = "private, no-cache"  # a proxy must not hand it on
        await send(message)

    return send_with_cookie


def _valid(text: object) -> str | None:
    return text if isinstance(text, str) and _SECRET.fullmatch(text) else None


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
