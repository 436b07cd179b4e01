"""Part 5: a section for each analysis that ran, and for each of the review's comparisons.

The section NAME is made by `section(reading)` in this package's module NAME. Its exhibits come from
`charts` and `tables`, and `reading.paged` says when to cap them harder.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from fairaudit.report.charts.dots import DotChart
from fairaudit.report.charts.heat import HeatMap
from fairaudit.report.charts.plot import Plot
from fairaudit.report.reading import Reading
from fairaudit.report.tables import Table

_REVIEW = ("nyc_ll144", "baseline", "candidates")

Exhibit = DotChart | Plot | HeatMap | Table | str
"""What the `show` macro draws. Text is a paragraph."""


@dataclass(frozen=True)
class Rung:
    """A step on a criterion's ladder, between the listed partitions and all partitions."""

    label: str
    gap: float | None
    note: str = ""
    unit: str = "points"
    """Of the gap, as `reading.gap_unit` gives it."""


@dataclass(frozen=True)
class Section:
    title: str
    conclusion: str
    """One or two plain sentences. They lead the section."""
    exhibits: Sequence[Exhibit] = ()
    """Shown in order after the conclusion."""
    notable: bool = False
    """Whether the conclusion belongs on the summary page."""
    rungs: Mapping[str, Sequence[Rung]] = field(default_factory=dict)
    """By criterion, this analysis's steps on the ladder in the part on ideals."""


def sections(reading: Reading) -> dict[str, Section]:
    """The sections that the result has, by name. The review's come first."""
    review = [(name, getattr(reading.result, name)) for name in _REVIEW]
    return {
        name: import_module(f"{__name__}.{name}").section(reading)
        for name, found in (*review, *reading.result.analyses)
        if found is not None
    }
