"""The appendix: full tables, the criteria's definitions, and what is needed to repeat the audit."""

from dataclasses import dataclass

from fairaudit.report.numbers import amount, count, places_apart, span, tolerance
from fairaudit.report.parts.details import detail_tables
from fairaudit.report.parts.metrics import COUNTS, metrics_table
from fairaudit.report.reading import Reading, gap_unit, value_unit
from fairaudit.report.sentences import bounds
from fairaudit.report.tables import Badge, Table, capped
from fairaudit.report.wording import shown
from fairaudit.result.audit import Result
from fairaudit.result.checks import Check

_DECISION_RATES = ("selection_rate", "tpr", "fnr", "fpr", "ppv", "npv", "accuracy")
_ABBREVIATIONS = (
    "TPR and FNR: of those who {positive}, the shares who {selected} and who {rejected}. "
    "FPR: of those who {negative}, the share who {selected}. PPV: of those who {selected}, the "
    "share who {positive}. NPV: of those who {rejected}, the share who {negative}."
)
_MOST_CONFIG_LINES = {True: 45, False: 5000}
_MOST_CHECKS = 24
_MOST_VALUES = 200
_WIDEST = 8


@dataclass(frozen=True)
class Appendix:
    tables: list[Table]
    details: list[Table]
    details_note: str
    values: list[Table]
    """Every group's estimate in every check. Too long for paper."""
    provenance: dict[str, str]
    config: str
    config_note: str


def appendix(reading: Reading) -> Appendix:
    lines, most = (
        config_text(reading.result).rstrip().splitlines(),
        _MOST_CONFIG_LINES[reading.paged],
    )
    checks = [] if reading.paged else reading.result.checks
    details, details_note = detail_tables(reading)
    return Appendix(
        tables=[table for table in (_checks(reading), *_metrics(reading)) if table],
        details=details,
        details_note=details_note,
        values=[_values(reading, check) for check in checks if check.values],
        provenance=_provenance(reading.result),
        config="\n".join(lines[:most]),
        config_note="The config goes on. It is whole in result.json." if lines[most:] else "",
    )


def config_text(result: Result) -> str:
    """The config as it was written or, if it came from Python, as it was resolved."""
    if result.provenance.config_text:
        return result.provenance.config_text

    import yaml

    return yaml.safe_dump(
        result.provenance.config, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _provenance(result: Result) -> dict[str, str]:
    found = result.provenance
    return {
        "Data": found.data.source,
        "SHA-256": f"{found.data.sha256} ({found.data.method})",
        "Run": f"{found.time.isoformat(' ', 'seconds')}, on the {found.engine} engine",
        "Versions": ", ".join(f"{name} {version}" for name, version in found.versions.items()),
    }


def _checks(reading: Reading) -> Table | None:
    """Left off paper when long: the findings have the same figures, to fewer places."""
    if reading.paged and len(reading.result.checks) > _MOST_CHECKS:
        return None
    rows: list[list[str | Badge]] = []
    for partition in reading.partitions:
        checks = [check for check in reading.result.checks if check.partition == partition]
        rows += [[partition], *(_check_row(reading, c) for c in checks)] if checks else []
    note = f"Each bound is one-sided at {reading.confidence}, and holds for all the groups at once."
    columns = ["Criterion", "Verdict", "Gap", "Bounds", "Tolerance"]
    return Table("Every check", columns, rows, 2, note) if rows else None


def _check_row(reading: Reading, check: Check) -> list[str | Badge]:
    unit = gap_unit(check)
    return [
        reading.title(check),
        Badge(check.verdict, check.is_waived),
        amount(check.gap, unit, max(2, places_apart(check.gap, check.epsilon, unit))),
        bounds(check, 2),
        tolerance(check.epsilon, unit),
    ]


def _metrics(reading: Reading) -> list[Table | None]:
    present = dict.fromkeys(name for group in reading.result.groups for name in group.metrics)
    key = reading.words.fill(_ABBREVIATIONS) if "tpr" in present else ""
    # Without a label the only rate is the share selected, which the scope has given.
    rates = (
        metrics_table(reading, "Decision rates by group", _DECISION_RATES, 2, key) if key else None
    )
    errors = ("brier",) if "brier" in present else ("mae", "rmse")
    main = [name for name in (*COUNTS, "auc", *errors) if name in present]
    rest = [name for name in present if name not in (*_DECISION_RATES, *main)]
    note = "The other measures are in groups.csv." if reading.paged and rest else ""
    further = [] if reading.paged else range(0, len(rest), _WIDEST)
    return [
        rates,
        metrics_table(reading, "Counts and accuracy by group", main, 2, note),
        *(metrics_table(reading, "Further measures", rest[at : at + _WIDEST]) for at in further),
    ]


def _values(reading: Reading, check: Check) -> Table:
    components = {component.name: component for component in check.components}
    values, note = capped(check.values, _MOST_VALUES)
    rows = []
    for value in values:
        component = components[value.component]
        unit = value_unit(check, component)
        where = [value.stratum, shown(value.bin.label) if value.bin else None, value.reason]
        what = "; ".join(filter(None, [reading.words.fill(component.label), *where]))
        numbers = [count(value.n), amount(value.value, unit, 2), span(value.interval, unit, 2)]
        rows.append([shown(value.group), what, *numbers])
    columns = ["Group", "Quantity", "Count", "Value", f"{reading.confidence} interval"]
    return Table(f"{reading.title(check)} on {check.partition}", columns, rows, 2, note)
