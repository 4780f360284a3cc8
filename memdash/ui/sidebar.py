"""The settings that every page shares. A widget's key is its name in the URL."""

import os
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import streamlit as st

from memdash.bench.run import PROTOCOLS, Run, Spec
from memdash.core import MemdashError, missing_extra
from memdash.memories.options import DEFAULT_BUDGET
from memdash.memories.registry import DEFAULT_MEMORIES, memory_kinds
from memdash.report.style import label
from memdash.ui import model_panel, state
from memdash.ui.widgets import escape

_OPERATORS_TOKENIZER = "The one in MEMDASH_TOKENIZER"
_MODEL_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*", re.ASCII)
_MOST_TOKENS = 10_000_000


def draw() -> None:
    """Draw the controls and record what they say."""
    _warn_of_lost_upload()
    state.apply_changes()
    with st.sidebar:
        saved = state.opened_run()
        if saved:
            _saved_run(*saved)
        # Still drawn under a saved run, so that the visitor's own settings are there to go back to.
        with st.container(key="settings-hidden" if saved else "settings"):
            _conversations()
            spec = _advanced(_basics())
            model_panel.controls()
    # Checked last, so that a refusal leaves every control on the screen with its value.
    state.set_settings(replace(spec, tokenizer=_allowed(spec.tokenizer)))


def _warn_of_lost_upload() -> None:
    """A reload keeps an upload's name in the URL, but not the upload."""
    is_new_visit = "arrived" not in st.session_state
    st.session_state["arrived"] = True
    named = st.query_params.get_all(state.SELECTION) if is_new_visit else ()
    if any(name not in state.selection_choices() for name in named if name):
        st.toast(
            "**This link names an upload that is gone.** You see the bundled data.",
            icon=":material/warning:",
            duration="infinite",
        )


def _conversations() -> None:
    st.multiselect(
        "Conversations",
        list(state.selection_choices()),
        key=state.SELECTION,
        bind="query-params",
        placeholder="All bundled",
        select_all=False,
        help="Choose collections or single conversations. What you upload is yours alone.",
    )


def _basics() -> Spec:
    kinds = memory_kinds()
    memories = st.multiselect(
        "Memories",
        list(kinds),
        DEFAULT_MEMORIES,
        format_func=lambda name: kinds[name].label,
        key="memories",
        bind="query-params",
        placeholder="The default three",
        select_all=False,
        wrap=True,
        help="\n".join(
            f"- **{escape(label(name))}**: {escape(kind.description)}"
            for name, kind in kinds.items()
        ),
    )
    protocol = st.segmented_control(
        "Protocol",
        PROTOCOLS,
        default="fair",
        required=True,
        key="protocol",
        bind="query-params",
        width="stretch",
        help="**fair**: every memory sees plain text, has the same budget and shares one reader."
        "\n\n**article**: the rules of the published benchmark, for comparison with its table.",
    )
    budget = st.number_input(
        "Budget (tokens a question)",
        1,
        _MOST_TOKENS,
        DEFAULT_BUDGET,
        step=32,
        key="budget",
        bind="query-params",
        disabled=protocol == "article",
        help="The most context that a memory may send. Full history alone is never cut, and the "
        "article protocol has no budget.",
    )
    embeddings = st.toggle(
        "Embeddings",
        key="embeddings",
        bind="query-params",
        help="Match by meaning as well as by words, in every memory that can. Needs the "
        '"embeddings" extra, and fetches a 23 MB model once.',
    )
    if embeddings and not find_spec("onnxruntime"):
        st.warning(escape(str(missing_extra("This", "embeddings"))))
        embeddings = False
    usable = [name for name in memories if embeddings or not kinds[name].needs_embeddings]
    if waiting := [kinds[name].label for name in memories if name not in usable]:
        st.warning(f"Left out until Embeddings is on: {escape(', '.join(waiting))}.")
    return Spec(
        memories=tuple(name for name in kinds if name in usable) or DEFAULT_MEMORIES,
        budget=budget,
        protocol=protocol,
        embeddings=embeddings,
    )


def _advanced(spec: Spec) -> Spec:
    with st.expander("Advanced"):
        context_limit = _optional_number(
            "Context limit (tokens)",
            "context_limit",
            1000,
            'The model\'s window. A longer prompt fails as "prompt too long".',
        )
        graph_cap = _optional_number(
            "Graph cap (turns)",
            "graph_cap",
            50,
            "The most turns that the graph keeps. Superseded and long-unmentioned ones go first.",
        )
        tokenizer = st.selectbox(
            "Tokenizer",
            ["openai-community/gpt2", *([_OPERATORS_TOKENIZER] if _operators_tokenizer() else [])],
            index=None,
            key="tokenizer",
            bind="query-params",
            placeholder="Estimate",
            accept_new_options=True,
            help="Count tokens exactly: choose or type a Hugging Face model's name. Only its "
            "tokenizer.json is fetched, once.",
        )
    return replace(spec, context_limit=context_limit, graph_cap=graph_cap, tokenizer=tokenizer)


def _optional_number(text: str, key: str, step: int, explanation: str) -> int | None:
    return st.number_input(
        text,
        1,
        _MOST_TOKENS,
        None,
        step,
        key=key,
        bind="query-params",
        placeholder="None",
        help=explanation,
    )


def _operators_tokenizer() -> str | None:
    return os.environ.get("MEMDASH_TOKENIZER") or None


def _allowed(tokenizer: str | None) -> str | None:
    """A visitor may name a model. Only whoever starts the server may name a file."""
    if not tokenizer:
        return None
    if tokenizer == _OPERATORS_TOKENIZER:
        return _operators_tokenizer()
    if len(tokenizer) > 200 or not _MODEL_NAME.fullmatch(tokenizer) or Path(tokenizer).exists():
        raise MemdashError(
            "The tokenizer, under Advanced in the sidebar, must be a model's name such as "
            "openai-community/gpt2. To use a file, start memdash with MEMDASH_TOKENIZER set to it."
        )
    return tokenizer


def _saved_run(run: Run, title: str) -> None:
    with st.container(border=True):
        st.caption("Every page shows the saved run")
        st.markdown(f"**{escape(title)}**")
        st.caption(escape(", ".join(label(memory, run.spec) for memory in run.spec.memories)))
        st.button("Back to my settings", on_click=state.close_run, type="primary", width="stretch")
