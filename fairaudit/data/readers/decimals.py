"""Tell the decimal mark of a file that is not separated by commas."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from fairaudit.data.numerals import (
    NumberFormat,
    ambiguous_pattern,
    fraction_pattern,
    grouped_pattern,
    matches,
)
from fairaudit.data.text import encoded


def find_number_format(batches: Iterable[pa.RecordBatch], separator: str) -> NumberFormat:
    """Read numeric columns, as text, until a value such as 0,5 or 0.5 settles the mark."""
    may_group_with_points = False
    for batch in batches:
        columns = [pc.utf8_trim_whitespace(encoded(cells).dictionary) for cells in batch.columns]
        point, comma = (any(_settles(values, mark) for values in columns) for mark in ".,")
        if comma:
            return NumberFormat(",.", ambiguous=".," if point else ".")
        if point:
            return NumberFormat(".,", ambiguous=",")
        may_group_with_points |= separator == ";" and any(map(_like_grouped_counts, columns))
    return NumberFormat(".,", ambiguous=".," if may_group_with_points else ",")


def _settles(values: pa.Array, mark: str) -> bool:
    """Whether some value is a number only if `mark` is the decimal mark."""
    number = matches(values, f"{fraction_pattern(mark)}|{grouped_pattern(mark)}")
    return bool(
        (number & matches(values, "[.,]") & ~matches(values, ambiguous_pattern(".,"))).any()
    )


def _like_grouped_counts(values: pa.Array) -> bool:
    """Whether a column has both 987 and 1.234, as counts from a German spreadsheet do."""
    return bool(matches(values, ambiguous_pattern(".")).any() and matches(values, r"^\d+$").any())
