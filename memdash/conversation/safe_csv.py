"""CSV for downloads, in which no cell can become a formula or holds a secret."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from memdash.masking import masked

# Apostrophes count too, so that `unguarded` can tell ours from the text's own.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def to_csv(header: Iterable[object], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte order mark, without which Excel guesses another encoding."""
    out = io.StringIO()
    # All text is quoted: where ";" separates cells, "a;=1+1" would otherwise start a new one.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    return out.getvalue().encode("utf-8-sig", "replace")


def unguarded(cell: str) -> str:
    """The text that `to_csv` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(value: object) -> object:
    if isinstance(value, int | float):
        return value if value == value else ""  # NaN is an empty cell
    text = "" if value is None else masked(str(value))
    return f"'{text}" if _FORMULA.match(text) else text
