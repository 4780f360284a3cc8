"""Conversations in the URL: bundled ones by name, and a visitor's own by a code that tells nothing.

Streamlit writes a bound widget's label into the URL. So a widget that holds one of the visitor's
own conversations is not bound, and a hidden one beside it carries the codes.
"""

import hmac
from collections.abc import Collection, Iterable
from typing import Any

import streamlit as st

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.ui import cookies

COLLECTIONS = {
    "article": "All article-style",
    "chat": "All everyday chat",
    "episodes": "All agent episodes",
    "agents": "All agent logs",
}
ALL_OWN = "All of mine"

_CODE_LENGTH = 10


def spelled(name: str) -> str:
    """How a link names a conversation. A code means something only to this visitor's browser."""
    return _code(name) if is_private([name]) else name


def is_private(names: Iterable[str]) -> bool:
    """Whether any of these names would tell a stranger something."""
    bundled = (each.name for each in (*bundled_scenarios(), *bundled_agent_logs()))
    return not {*bundled, *COLLECTIONS.values(), ALL_OWN}.issuperset(names)


def linked(key: str, names: Collection[str]) -> list[str | None]:
    """What the URL chooses for the widget `key`, with None for each that is not among `names`."""
    if codes := st.query_params.get(_hidden(key)):
        by_code = {_code(name): name for name in names}
        return [by_code.get(code) for code in codes.split("-")]
    return [each if each in names else None for each in st.query_params.get_all(key) if each]


def bound(key: str, names: Collection[str], *, many: bool = False) -> dict[str, Any]:
    """The keyword arguments that keep in the URL a widget's choice of one or `many` of `names`."""
    session, hidden = st.session_state, _hidden(key)
    if key not in session and is_private(found := list(filter(None, linked(key, names)))):
        session[key] = found if many else found[0]
    value: Any = session.get(key)
    chosen = [name for name in (value or () if many else [value]) if name in names]
    if not is_private(chosen):
        if hidden in session and key in session:
            session[key] = value  # Streamlit puts it back in the URL only if it is set
        elif hidden not in session:
            st.query_params.pop(hidden, None)  # from someone else's link
        return {"key": key, "bind": "query-params"}
    codes = "-".join(map(_code, chosen))
    if hidden not in session and st.query_params.get(hidden) != codes:
        st.query_params[hidden] = codes  # Streamlit does this only for a widget already drawn
    session[hidden] = codes
    st.text_input("Link", key=hidden, bind="query-params")
    return {"key": key}


def _hidden(key: str) -> str:
    return f"own_{key}"  # style.css hides widgets by this prefix


def _code(name: str) -> str:
    secret = cookies.secret(cookies.WORKSPACE) or ""
    signed = hmac.digest(secret.encode(), name.encode("utf-8", "replace"), "sha256")
    return signed.hex()[:_CODE_LENGTH]
