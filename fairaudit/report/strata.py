"""A finding's two groups compared like for like, which is where a reversal would show."""

from collections.abc import Iterator, Mapping
from typing import Any

from fairaudit.report.numbers import amount, p_value
from fairaudit.report.reading import Reading, component_of
from fairaudit.report.wording import joined, notes
from fairaudit.result.checks import Check, Contrast

_Row = Mapping[str, Any]


def like_for_like(reading: Reading, check: Check) -> str:
    """How the strata add up: the check's own, or those of the same check `within` a column."""
    contrast = check.contrast
    if contrast is None:
        return ""
    told = (
        _told(reading, each, row)
        for each in _stratified(reading, check)
        for row in each.details.get("strata", [])
        if _is_about(row, contrast)
    )
    return next(told, "")


def _stratified(reading: Reading, check: Check) -> Iterator[Check]:
    yield check
    ours = reading.partitions[check.partition]
    if ours.within:
        return
    for other in reading.result.checks:
        same = (other.criterion, other.variant) == (check.criterion, check.variant)
        if same and reading.partitions[other.partition].columns == ours.columns:
            yield other


def _is_about(row: _Row, contrast: Contrast) -> bool:
    return (
        row["component"] == contrast.component
        and {row["group"], row["against"]} == {contrast.group, contrast.against}
        and row["weighted_difference"] is not None
    )


def _told(reading: Reading, check: Check, row: _Row) -> str:
    component = component_of(check, row["component"])
    unit = component.unit.replace("probability", "points")
    within = joined(reading.partitions[check.partition].within)
    group, other = (reading.who(check.partition, row[side]) for side in ("group", "against"))
    weighted, crude = row["weighted_difference"], row["crude_difference"]
    return notes(
        f"Allowing for {within} reverses the overall difference." if weighted * crude < 0 else "",
        f"Within the same {within}, the {reading.words.fill(component.label)} of {group} is on "
        f"average {_side(weighted, unit)} that of {other}{_chance(reading, row.get('cmh_p'))}.",
        f"With {within} ignored, it is {_side(crude, unit)}.",
    )


def _side(difference: float, unit: str) -> str:
    return f"{amount(abs(difference), unit)} {'above' if difference > 0 else 'below'}"


def _chance(reading: Reading, p: float | None) -> str:
    if p is None:
        return ""
    doubt = ", which could be chance" if p > 1 - reading.result.scope.confidence else ""
    return f"{doubt} (p {p_value(p)})"
