"""Any bytes give scenarios or our own error, and whatever loads can be written and loaded again."""

import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.write import to_json
from memdash.core import MemdashError
from memdash.importers.load import load_bytes
from memdash.questions.suggest import suggested_questions
from tests.importers.templates import TEMPLATES

FILES = {path.name: path.read_bytes() for path in (Path(__file__).parent / "exports").iterdir()}
FILES |= {path.name: path.read_bytes() for path in Path(__file__).parent.glob("agents/*.json*")}
FILES |= {name: content() for name, content in TEMPLATES.values()}
FILES["chat.txt"] = b"[2026-03-02 10:04] Ana: We ship on Friday.\nBo (query): When?\n"
del FILES["EXPECTED.json"]
DOCUMENTS = sorted(name for name in FILES if name.endswith(".json"))

quick = settings(derandomize=True, deadline=None, max_examples=400, database=None)
words = st.sampled_from(["role", "text", "type", "speaker", "turns", "tool", "user", "\ud83d", " "])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
pieces = st.sampled_from(
    [
        *"\n\r\t ,;|:\"'[]{}#&*-\x00é",
        *("speaker", "text", "at", "ground_truth", "turns:", "- ", "Ana: ", "null", "1", "```"),
        *("speaker,text,at\n", "02/03/2026", "aliases", "name"),
    ]
)


def check(data, name):
    try:
        scenarios = load_bytes(data, name).scenarios
    except MemdashError as error:
        assert str(error).encode().startswith(f"{name}: ".encode())
        return
    assert load_bytes(to_json(scenarios).encode(), "again.json").scenarios == scenarios
    for question in suggested_questions(scenarios[0]):
        assert question.answer in scenarios[0].turn_by_number[question.evidence[0]].text


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@quick
@given(
    st.binary() | st.lists(pieces, max_size=30).map(lambda parts: "".join(parts).encode()),
    st.sampled_from(["f", "f.csv", "f.yaml"]),
)
def test_any_bytes(data, name):
    check(data, name)


@quick
@given(
    st.sampled_from(sorted(FILES)), st.integers(0, 999), st.integers(0, 9), st.binary(max_size=4)
)
def test_a_real_file_with_some_bytes_replaced(name, thousandths, length, patch):
    start = len(FILES[name]) * thousandths // 1000
    check(FILES[name][:start] + patch + FILES[name][start + length :], name)


@settings(quick, max_examples=1000)
@given(st.sampled_from(DOCUMENTS), values, st.booleans(), st.data())
def test_a_real_file_with_one_value_replaced_or_removed(name, value, remove, data):
    document = json.loads(FILES[name])
    found = list(places(document))
    parent, key = found[data.draw(st.integers(0, len(found) - 1))]
    parent[key] = value
    if remove:
        del parent[key]
    check(json.dumps(document).encode(), name)
