"""A widget for each setting that `Spec` declares."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from memdash.core import MemdashError
from memdash.replay.spec import SINGLES, TYPES, Spec
from memdash.ui.choices import LARGEST_SETTING, SETTINGS, SWITCH

_OPERATORS_TOKENIZER = "The one in MEMDASH_TOKENIZER"
_MODEL_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*", re.ASCII)


def allowed(spec: Spec) -> Spec:
    """A visitor may name a model as the tokenizer. Only whoever starts the server names a file."""
    name = spec.tokenizer
    if not name:
        return replace(spec, tokenizer=None)
    if name == _OPERATORS_TOKENIZER:
        return replace(spec, tokenizer=_operators_tokenizer())
    if len(name) > 200 or not _MODEL_NAME.fullmatch(name) or Path(name).exists():
        raise MemdashError(
            "The tokenizer, under Advanced in the sidebar, must be a model's name such as "
            "openai-community/gpt2. To use a file, start memdash with MEMDASH_TOKENIZER set to it."
        )
    return spec


def widget(name: str, default: Any = None, *, disabled: bool = False) -> Any:
    """Draws one setting, and returns its value. `default` replaces that of Spec."""
    setting = SINGLES[name]
    label, default = setting.label, default or getattr(Spec, name)
    common = {"help": setting.help, "disabled": disabled, **SETTINGS[name].widget(instead=default)}
    one_of = {"required": True, "width": "stretch", **common}
    if setting.choices:
        return st.segmented_control(label, setting.choices, default=default, **one_of)
    if TYPES[name] == bool | None:
        word = st.segmented_control(label, SWITCH.values(), default=SWITCH[default], **one_of)
        return next(value for value in SWITCH if SWITCH[value] == word)
    if TYPES[name] is bool:
        return st.toggle(label, default, **common)
    if setting.step:
        common["placeholder"] = "None"
        return st.number_input(label, 1, LARGEST_SETTING, default, setting.step, **common)
    tokenizers = ["openai-community/gpt2", *[_OPERATORS_TOKENIZER] * bool(_operators_tokenizer())]
    return st.selectbox(
        label, tokenizers, None, placeholder="Estimate", accept_new_options=True, **common
    )


def _operators_tokenizer() -> str | None:
    return os.environ.get("MEMDASH_TOKENIZER") or None
