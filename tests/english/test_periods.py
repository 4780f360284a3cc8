from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.english.periods import periods

TUESDAY = date(2026, 3, 31)


@pytest.mark.parametrize(
    ("text", "ahead", "first", "last"),
    [
        ("ten days ago", False, "2026-03-21", "2026-03-21"),
        ("twenty-one days back", False, "2026-03-10", "2026-03-10"),
        ("the day before yesterday", False, "2026-03-29", "2026-03-29"),
        ("a couple of weeks ago", False, "2026-03-16", "2026-03-22"),
        ("last month", False, "2026-02-01", "2026-02-28"),
        ("last weekend", False, "2026-03-28", "2026-03-29"),
        ("last Tuesday", False, "2026-03-24", "2026-03-24"),
        ("next quarter", False, "2026-04-01", "2026-06-30"),
        ("next March", False, "2027-03-01", "2027-03-31"),
        ("in 3 years", False, "2029-01-01", "2029-12-31"),
        ("on Friday", False, "2026-03-27", "2026-03-27"),
        ("on Friday", True, "2026-04-03", "2026-04-03"),
        ("in May", False, "2025-05-01", "2025-05-31"),
        ("from June 1st", True, "2026-06-01", "2026-06-01"),
        ("From 1 June 2031,", False, "2031-06-01", "2031-06-01"),
        ("on 2024-02-29", False, "2024-02-29", "2024-02-29"),
        ("back in 2019.", False, "2019-01-01", "2019-12-31"),
    ],
)
def test_a_phrase_names_its_days(text, ahead, first, last):
    (period,) = periods(text, TUESDAY, ahead)
    assert (period.first.isoformat(), period.last.isoformat()) == (first, last)


@pytest.mark.parametrize("text", ["it may rain", "31 February", "for ten days", "port 2020.5"])
def test_other_words_name_none(text):
    assert list(periods(text, TUESDAY)) == []


WORDS = "in last next 0 31 999 two a few days years ago May sept of 2031 0000 Monday ,".split()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join), st.dates(), st.booleans())
def test_no_period_ends_before_it_starts(text, today, ahead):
    assert all(each.first <= each.last for each in periods(text, today, ahead))
