import json
import random
from datetime import datetime, timedelta

import pytest

from memdash.core import Call, Snippet, Turn
from memdash.replay.context import arrange, fit
from memdash.retrieval.passages import LONGEST_WHOLE, passages, split
from memdash.text import estimate_tokens

SENTENCE = "Inspect valve {} for wear and note what you find in the log."
PIECES = (
    *("word ", "x" * 90, ". ", "\n", "\n\n", "\r\n", "   ", "- ", "1. ", "```\n", "# ", "：", "。"),
    *('{"', '": ', '", "', "}", "[{", "]", ", ", '\\"', "\\n", "\\", "[call: "),
)


def texts(text):
    return [text[start:end] for start, end in split(text)]


def prose(count, first=0):
    return " ".join(SENTENCE.format(f"v{number}x") for number in range(first, first + count))


def noise(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(400)))


def test_a_short_turn_stays_whole():
    turn = Turn(3, "Ana", prose(9))
    assert passages(turn) == [Snippet.of(turn)]


def test_paragraphs_and_code_blocks_are_kept_together():
    code = (
        "```python\n" + "\n\n".join(f"def step_{n}():\n    return {n}" for n in range(8)) + "\n```"
    )
    blocks = [prose(4), code, f"## Next steps\n\n{prose(4, 4)}"]
    assert texts("\n\n".join(blocks)) == blocks


def test_a_list_is_cut_between_items_and_prose_between_sentences():
    items = "\n".join(f"{n}. {prose(1, n)}\n   - and sign the card" for n in range(1, 20))
    assert all(text[0].isdigit() and text.endswith("card") for text in texts(items))
    assert all(text.startswith("Inspect") and text.endswith("log.") for text in texts(prose(30)))


@pytest.mark.parametrize("indent", [None, 2])
def test_json_is_cut_between_its_outermost_members(indent):
    rows = [{"id": n, "note": 'a, "b". {c', "tags": ["red", "dry"] * 3} for n in range(20)]
    for text in texts(json.dumps(rows, indent=indent)):
        assert json.loads(f"[{text.strip('[],')}]")


def test_calls_are_passages_of_the_turn_too():
    turn = Turn(1, "Agent", prose(10), calls=(Call("open", json.dumps({"path": "a/b.py" * 30})),))
    assert passages(turn)[-1].text.endswith(str(turn.calls[0]))


def test_any_text_is_covered_in_order_by_bounded_passages():
    chance = random.Random(1)
    for text in (*(noise(chance) for _ in range(300)), "a" * 5000, " " * 5000, '{"' * 3000):
        spans = split(text)
        assert all(end - start <= LONGEST_WHOLE for start, end in spans)
        assert [edge for span in spans for edge in span] == sorted(sum(spans, ()))
        assert "".join("".join(texts(text)).split()) == "".join(text.split())


def test_neighbouring_passages_become_one_line():
    turn = Turn(1, "Ana", "\n\n".join(prose(4, 4 * n) for n in range(4)))
    first, second, _, fourth = passages(turn)
    context = arrange([fourth, second, first], {1: turn})
    assert context.lines == (f"Ana: {prose(4)}\n\n{prose(4, 4)}", fourth.text)
    assert context.snippets[0].span == (0, second.span[1])


def test_a_span_with_words_of_its_own_is_not_rewritten():
    turn = Turn(1, "Ana", "One. Two.")
    own = [Snippet("first", (1,), span=(0, 4)), Snippet("second", (1,), span=(5, 9))]
    assert arrange(own, {1: turn}).lines == ("first", "second")


def test_passages_pay_their_true_length():
    chance = random.Random(2)
    for _ in range(60):
        start = datetime(2026, 1, 1)
        turns = {
            n: Turn(n, "Field agent", f"a{noise(chance)}z", start + timedelta(hours=14 * n))
            for n in range(1, 4)
        }
        ranked = [passage for turn in turns.values() for passage in passages(turn)]
        chance.shuffle(ranked)
        budget = chance.randrange(160, 1500)
        assert estimate_tokens("\n".join(fit(ranked, turns, budget).lines)) <= budget
    turn = Turn(1, "Field agent", prose(40))
    assert fit(passages(turn), {1: turn}, estimate_tokens(turn.line)).lines == (turn.line,)
