import gzip
import io
import json
import zipfile

import pytest

from memdash.conversation import limits
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(MemdashError, match=r"huge\.json: .*200 MB"):
        load_path(tmp_path / "huge.json")


def test_archives_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", " " * 600)
        archive.writestr("b.json", " " * 600)
    for data in (content.getvalue(), gzip.compress(b" " * 1001)):
        with pytest.raises(MemdashError, match="unpacks to more"):
            load_bytes(data, "packed")


@pytest.mark.parametrize(
    "write",
    [
        lambda n: "Ana: Hi.\n" * n,
        lambda n: "speaker,text\n" + "Ana,Hi.\n" * n,
        lambda n: json.dumps({"turns": [{"speaker": "Ana", "text": "Hi."}] * n}),
        lambda n: '{"role": "user", "content": "Hi."}\n' * n,
    ],
)
def test_the_limit_on_turns_is_exact(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TURNS", 30)
    assert load_bytes(write(30).encode(), "long").receipt.turns == 30
    with pytest.raises(MemdashError, match="limit of 30 turns"):
        load_bytes(write(31).encode(), "long")


@pytest.mark.parametrize("depth", [102, 100_000])
@pytest.mark.parametrize("opening", ['{"turns": ', "turns: "])
def test_deep_nesting_is_refused(opening, depth):
    with pytest.raises(MemdashError, match="nested more than"):
        load_bytes((opening + "[" * depth + "]" * depth + "}").encode(), "deep")


def test_yaml_aliases_are_bounded_before_they_expand():
    levels = [f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]" for n in range(12)]
    with pytest.raises(MemdashError, match="aliases expand"):
        load_bytes("\n".join(["l0: &l0 ha", *levels, "turns: *l12"]).encode(), "many.yaml")


@pytest.mark.parametrize("line", ["Ana: Hi.", "speaker,text", '{"role": "user"}', "turns:"])
def test_lines_have_a_limit_even_if_blank(line):
    data = (line + "\n" * (limits.MAX_LINES + 1) + line).encode()
    with pytest.raises(MemdashError, match="limit of 2,000,000 lines"):
        load_bytes(gzip.compress(data), "blank.gz")
