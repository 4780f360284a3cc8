import json

import pytest

from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Turn
from memdash.replay.spec import Spec
from memdash.sweep.compare import request_logs
from memdash.tokenizer import load_counter

pytest.importorskip("tokenizers", reason='needs the "tokenizer" extra')


def fetched(name):
    try:
        return load_counter(name)
    except MemdashError as error:
        pytest.skip(str(error))


def test_a_tokenizer_by_model_name_gives_its_real_counts():
    count = fetched("openai-community/gpt2")
    assert (count("Hello world"), count("")) == (2, 0)
    assert count("half a pair \ud83d") > 3


def test_an_encoders_padding_and_truncation_are_ignored():
    count = fetched("Xenova/all-MiniLM-L6-v2")
    assert (count("cat"), count("cat " * 1000)) == (1, 1000)


def test_running_totals_of_history_hold_for_a_real_tokenizer():
    count = fetched("openai-community/gpt2")
    turns = tuple(Turn(n, "user", f"Order {n * 977} is late, again!") for n in range(1, 30))
    (log,) = request_logs(
        [Scenario("late", turns)], Spec(("history",), tokenizer="openai-community/gpt2")
    )
    assert log.requests.body[-1] == count("\n".join(turn.line for turn in turns))


def test_a_tokenizer_by_file_or_folder(tmp_path):
    model = {"type": "WordLevel", "vocab": {"?": 0, "a": 1}, "unk_token": "?"}
    document = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    assert load_counter(str(tmp_path))("a b a") == 3
    assert load_counter(str(tmp_path / "tokenizer.json"))("a") == 1


def test_a_missing_or_wrong_file_says_what_to_give(tmp_path):
    with pytest.raises(MemdashError, match="no tokenizer at"):
        load_counter(str(tmp_path / "absent.json"))
    (tmp_path / "notes.json").write_text('{"private": "words"}')
    with pytest.raises(MemdashError, match="is not a tokenizer") as raised:
        load_counter(str(tmp_path / "notes.json"))
    assert "private" not in str(raised.value).replace(str(tmp_path), "")
