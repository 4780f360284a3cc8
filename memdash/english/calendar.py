"""The names of months and weekdays. The standard library's follow the machine's locale."""

MONTHS = tuple(
    "january february march april may june july august september october november december".split()
)
WEEKDAYS = tuple("monday tuesday wednesday thursday friday saturday sunday".split())
# From 1, by full name and by abbreviation.
MONTH_NUMBERS = {
    name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])
} | {"sept": 9}
MONTH = "|".join(MONTH_NUMBERS)  # a pattern for any of them
