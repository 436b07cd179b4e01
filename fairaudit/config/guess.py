"""Guesses at what a file's columns mean, from their names and first rows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairaudit.data.numbers import read_loosely
from fairaudit.tally.fields import MISSING_NUMBERS


def _words(text: str) -> list[str]:
    return text.split()


# In each list, an earlier word is a stronger sign.
_GROUP_WORDS = _words(
    "race ethnicity ethnic sex gender age religion disability disabled nationality marital "
    "veteran caste minority group"
)
_WEIGHT_NAMES = _words("count freq frequency n weight sample_weight")
_SCORE_WORDS = _words(
    "score probability proba prob p prediction predicted pred risk rating test exam sat lsat"
)
_DECISION_WORDS = _words(
    "decision selected hired hire approved admitted admit accepted offered offer advanced "
    "shortlisted promoted flagged predicted prediction pred"
)
_LABEL_WORDS = _words(
    "label outcome target actual true truth y repaid default defaulted recid reoffended success "
    "passed pass good bad gpa grade performance"
)
_YES_WORDS = {"1", "1.0", "true", "yes", "y", "t", "good", "pass", "positive", "accept", "approve"}
_NO_WORDS = _words("no not non bad fail failed reject rejected denied declined negative")
_MOST_GROUPS = 30
_MOST_PARTITIONS = 4


@dataclass(frozen=True)
class Column:
    name: str
    values: Counter[str]
    """How often each value occurs, blanks aside."""

    @cached_property
    def words(self) -> list[str]:
        return _split(self.name)

    @cached_property
    def numbers(self) -> list[float]:
        """The values in order with their repeats, if all are numbers; otherwise nothing."""
        numbers = read_loosely(self.values.elements())
        return [] if np.isinf(numbers).any() else sorted(numbers[~np.isnan(numbers)].tolist())

    @cached_property
    def levels(self) -> list[str]:
        return sorted(text for text in self.values if text.lower() not in MISSING_NUMBERS)

    @property
    def is_binary(self) -> bool:
        return len(self.levels) == 2

    @property
    def is_amount(self) -> bool:
        return len(self.levels) > 2 and bool(self.numbers)

    @property
    def is_share(self) -> bool:
        return self.is_amount and self.numbers[0] >= 0 and self.numbers[-1] <= 1

    @property
    def repeats(self) -> bool:
        return len(self.values) < self.values.total()

    @property
    def is_category(self) -> bool:
        return 2 <= len(self.values) <= _MOST_GROUPS and self.repeats

    @property
    def positive(self) -> str:
        """Of two values, the one that reads most like a yes."""

        def affirms(value: str) -> tuple[bool, bool]:
            words = _split(value)
            known = value.lower() in _YES_WORDS or bool({*words} & {*_DECISION_WORDS, *self.words})
            return not {*words} & {*_NO_WORDS}, known

        return max(reversed(self.levels), key=affirms)

    @property
    def bins(self) -> list[float]:
        """Edges for a number with too many values to be groups: round ages, or else thirds."""
        if not self.numbers or len(self.levels) <= 10:
            return []
        numbers = self.numbers
        ages = [edge for edge in (25.0, 40.0, 60.0) if numbers[0] < edge <= numbers[-1]]
        thirds = {float(f"{numbers[len(numbers) * part // 3]:.3g}") for part in (1, 2)}
        return ages if "age" in self.words and ages else sorted(thirds)


@dataclass(frozen=True)
class Guesses:
    weight: Column | None
    score: Column | None
    label: Column | None
    decision: Column | None
    partitions: list[Column]
    unused: list[Column]

    @property
    def roles(self) -> dict[str, list[str]]:
        """What was guessed, by the config key that it goes under."""
        single = {"score": self.score, "label": self.label, "decision": self.decision}
        roles = {role: [column.name] if column else [] for role, column in single.items()}
        if self.score and not self.decision:
            roles["decision"] = [self.cut_off]
        roles["partitions"] = [column.name for column in self.partitions]
        return roles | ({"weight": [self.weight.name]} if self.weight else {})

    @property
    def cut_off(self) -> str:
        return "threshold: 0.5" if self.is_probability else "above: median"

    @property
    def is_complete(self) -> bool:
        return bool(self.partitions and (self.score or self.decision))

    @property
    def is_probability(self) -> bool:
        return bool(self.score and self.score.is_share and (not self.label or self.label.is_binary))


def guess(cells: Mapping[str, Sequence[str | None]]) -> Guesses:
    """Give each column at most one role: by its name first, and then by what it holds."""
    free = [Column(name, Counter(filter(None, cells[name]))) for name in cells if name.strip()]

    def take(suits: Callable[[Column], object], words: Sequence[str] = ()) -> Column | None:
        fitting = [c for c in free if (not words or {*c.words} & {*words}) and suits(c)]
        if not fitting:
            return None
        best = min(fitting, key=lambda column: _strength(column, words))
        free.remove(best)
        return best

    weight = take(lambda c: c.name.lower() in _WEIGHT_NAMES and c.numbers and c.numbers[0] >= 0)
    partitions = []
    for word in _GROUP_WORDS:
        if column := take(lambda c: c.is_category or (c.is_amount and not _is_score(c)), [word]):
            partitions.append(column)
    decision = take(lambda c: c.is_binary, _DECISION_WORDS)
    score = (
        take(lambda c: c.is_share, _SCORE_WORDS)
        or take(lambda c: c.is_amount, _SCORE_WORDS)
        or take(lambda c: c.is_share)
    )
    free.reverse()  # An outcome or a total tends to come after what leads to it.
    label = take(lambda c: c.is_binary, _LABEL_WORDS) or take(lambda c: c.is_amount, _LABEL_WORDS)
    if score:
        label = label or take(_is_yes_or_no)
    else:
        decision = decision or take(_is_yes_or_no)
        score = None if decision else take(lambda c: c.is_amount and "id" not in c.words)
    free.reverse()
    if not partitions and (column := take(lambda c: c.is_category and not c.numbers)):
        partitions.append(column)
    unused = partitions[_MOST_PARTITIONS:] + free
    return Guesses(weight, score, label, decision, partitions[:_MOST_PARTITIONS], unused)


def _is_score(column: Column) -> bool:
    return bool({*column.words} & {*_SCORE_WORDS})


def _is_yes_or_no(column: Column) -> bool:
    return column.is_binary and column.positive.lower() in _YES_WORDS


def _strength(column: Column, words: Sequence[str]) -> int:
    return min((words.index(word) for word in column.words if word in words), default=0)


def _split(name: str) -> list[str]:
    """The words of `riskScore`, `risk_score` or `Risk score 2`, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
