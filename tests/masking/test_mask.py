import html
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.receipt import quoted
from memdash.masking.mask import Mask
from memdash.report.style import shorten

KEY = "sk-ant-api03-q7Lm2Xv9Rt4Kp8Wz3Nc6Hb5Jd1Fg0SyAeUiO"


@settings(derandomize=True, max_examples=60)
@given(st.text("ab1 \"'<&\\é", min_size=2, max_size=10))
def test_a_secret_is_masked_however_it_is_escaped(middle):
    secret = f"Z9{middle}Q7"
    for write in (str, str.upper, html.escape, lambda text: json.dumps(text)[1:-1]):
        assert Mask([secret]).apply(f"a {write(secret)} b") == "a [secret 1] b"


def test_a_secret_is_masked_wherever_it_was_cut():
    mask = Mask([KEY])
    for at in range(4, len(KEY) - 3):
        assert KEY[13:17] not in mask.apply(f"KEY={KEY[:at]}…")
        assert KEY[-4:] not in mask.apply(f"… {KEY[at:]} and on")
    assert mask.apply(f"a passage {KEY[20:35]}") == "a passage [secret 1]"


def test_a_word_is_masked_only_where_it_stands_alone():
    text = r"Tulip, tulips and \ntulip"
    assert Mask(["tulip"]).apply(text) == r"[secret 1], tulips and \n[secret 1]"


def test_a_secret_is_masked_without_its_closing_mark():
    assert Mask(["Tulip-88!"]).apply("Tulip-88! or Tulip-88") == "[secret 1] or [secret 1]"


def test_masking_twice_changes_nothing_more():
    mask = Mask([KEY, "tulip-88", "cret"])
    once = mask.apply(f"{KEY} tulip-88")
    assert mask.apply(once) == once == "[secret 1] [secret 2]"


def test_text_is_masked_before_it_is_shortened():
    assert shorten("DB_PASSWORD=tulip-88 and more", 16) == "DB_PASSWORD=[se…"
    assert quoted("DB_PASSWORD=tulip-88 and more", 16) == '"DB_PASSWORD=[se…"'
