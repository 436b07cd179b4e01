"""The distribution of one number, in bounded memory, and exact quantiles from it."""

from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from fairaudit.stats.totals import Array, run_starts
from fairaudit.tally.keys import Edges
from fairaudit.tally.rows import Expression, Rows
from fairaudit.tally.scans import Request, Scans, scan
from fairaudit.tally.sorting import Sorted, in_order

EXACT_VALUES = 32_768
_FLOAT_DIGITS = 17
_ZOOM_BITS = 32
_ZOOM_CELLS = 4096
_CELLS_IN_A_RANGE = 64
_PINNED_AT_ONCE = 1 << 17
ROUNDING = 1e-12
"""A cumulative weight within this share of a target has reached it."""


@dataclass(frozen=True)
class Distribution:
    """Rising, disjoint cells: the least and greatest value in each, and its weight."""

    low: Array
    high: Array
    weight: Array
    sums: Array
    """The weighted sum of each cell's values."""

    def __getitem__(self, cells: Array) -> "Distribution":
        return Distribution(self.low[cells], self.high[cells], self.weight[cells], self.sums[cells])

    def beside(self, other: "Distribution") -> "Distribution":
        """The cells of both, which the caller must put in order."""
        return Distribution(*map(np.append, vars(self).values(), vars(other).values()))

    @property
    def total(self) -> float:
        return float(self.weight.sum())

    @property
    def mixed(self) -> Array:
        """Which cells hold more than one value."""
        return np.asarray(self.low < self.high)

    @property
    def exact(self) -> bool:
        return not self.mixed.any()

    @property
    def edges(self) -> Edges:
        """Their key's codes are the cells' positions."""
        return Edges.at(self.low[1:])

    def joined(self, cell: Array) -> "Distribution":
        """Merge cells, given the new cell of each. New cells are numbered from 0, with no gap."""
        weight, sums = np.bincount(cell, self.weight), np.bincount(cell, self.sums)
        low, high = np.full(len(weight), np.inf), np.full(len(weight), -np.inf)
        np.minimum.at(low, cell, self.low)
        np.maximum.at(high, cell, self.high)
        return Distribution(low, high, weight, sums)

    def coarsened(self, cells: int, keep: Array | None = None) -> "Distribution":
        """About `cells` cells of equal weight. Heavy cells, and those to `keep`, stay apart."""
        alone = self.weight * cells >= self.total
        if keep is not None:
            alone[keep] = True
        starts = alone | np.append(True, alone[:-1])
        starts[run_starts(equal_bins(self.weight, cells))] = True
        return self.joined(np.cumsum(starts) - 1)

    def cell_at(self, weight_below: Array) -> Array:
        """The first cell by whose end the cumulative weight has reached each target."""
        found = np.searchsorted(np.cumsum(self.weight), weight_below - ROUNDING * self.total)
        return np.asarray(np.minimum(found, len(self.weight) - 1))


def roundest(above: float, at_most: float) -> float:
    """The number with the fewest digits that cuts between two values."""
    exact = Decimal(repr(float(at_most)))
    for digits in range(1, _FLOAT_DIGITS):
        if (rounded := float(Context(digits, ROUND_FLOOR).plus(exact))) > above:
            return rounded
    return at_most


def equal_bins(weight: Array, count: int) -> Array:
    """Assign rising cells to `count` bins of equal weight, each cell to where its middle falls."""
    middle = (np.cumsum(weight) - weight / 2) / weight.sum()
    return np.asarray(np.minimum(middle * count + 1e-9, count - 1).astype(np.intp))


@dataclass(frozen=True)
class Sketched:
    """A distribution whose cells have numbers that mean the same in every batch."""

    numbers: Array
    distribution: Distribution
    capacity: int
    shift: int = 0
    """How many low bits have been dropped from the numbers, to stay within the capacity."""

    def merge(self, other: "Sketched") -> "Sketched":
        shift = max(self.shift, other.shift)
        numbers = np.concatenate([s.numbers >> (shift - s.shift) for s in (self, other)])
        order = np.argsort(numbers, kind="stable")
        numbers, starts, extra = _fitted(numbers[order], self.capacity)
        cell = np.empty(len(order), np.intp)
        cell[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
        cells = self.distribution.beside(other.distribution).joined(cell)
        return Sketched(numbers, cells, self.capacity, shift + extra)

    def of_sizes(self) -> Distribution:
        """Of the absolute values. A cell's mirror image has the bits of its number inverted."""
        below = self.numbers < 0
        cells, others = self.distribution[below], self.distribution[~below]
        mirrored = Distribution(-cells.high, -cells.low, cells.weight, -cells.sums)
        negative = Sketched(~self.numbers[below], mirrored, self.capacity)
        return negative.merge(Sketched(self.numbers[~below], others, self.capacity)).distribution


def _fitted(numbers: Array, capacity: int) -> tuple[Array, Array, int]:
    """Drop the fewest low bits that leave at most `capacity` distinct rising numbers."""
    # Two neighbours fall together once the highest bit in which they differ is dropped.
    differing = (numbers[1:] ^ numbers[:-1]).view(np.uint64)
    shift = 0
    if np.count_nonzero(differing) >= capacity:
        shift = int(np.partition(differing, -capacity)[-capacity]).bit_length()
    starts = np.flatnonzero(np.append(len(numbers) > 0, differing >= np.uint64(1 << shift)))
    return numbers[starts] >> shift, starts, shift


def _ordinal(values: Array) -> Array:
    """Rising floats as rising whole numbers: their bits, with negatives turned round."""
    bits = (values + 0.0).view(np.int64)
    if len(bits) and bits[0] >= 0:
        return bits
    return np.asarray(bits ^ ((bits >> 63) & np.iinfo(np.int64).max))


def sketched(own: Sorted, capacity: int, numbers: Array | None = None) -> Sketched:
    """`numbers` rise with the values. By default they are the values' own bits."""
    values = own.values
    numbers, starts, shift = _fitted(_ordinal(values) if numbers is None else numbers, capacity)
    ends = np.append(starts[1:], len(values))[: len(starts)] - 1
    low, high = values[starts] + 0.0, values[ends] + 0.0
    cells = Distribution(low, high, own.run_weights(starts), own.run_sums(starts))
    return Sketched(numbers, cells, capacity, shift)


@dataclass(frozen=True)
class Sketch(Request[Sketched]):
    """Every distinct value, or past `capacity` of them, cells of neighbouring values.

    The cells depend on the values alone, and not on their order or on how they were batched.
    """

    values: Expression
    capacity: int = EXACT_VALUES

    def tally(self, rows: Rows) -> Sketched:
        return sketched(in_order(rows, self.values), self.capacity)


@dataclass(frozen=True)
class Zoom(Request[Sketched]):
    """The values in some cells, with each of those cells cut into many."""

    values: Expression
    ranges: Edges = field(repr=False)
    """Each cell's least value, and the next float after its greatest."""
    bits: int
    """Each cell is cut into at most 2 to this power."""
    capacity: int

    def tally(self, rows: Rows) -> Sketched:
        inside = in_order(rows, self.values, (self.ranges.locate(rows[self.values]) & 1) == 1)
        values = inside.values
        first, past = _ordinal(self.ranges.array).reshape(-1, 2).T
        bits = self.bits
        widths = [
            (int(end) - int(start)).bit_length() for start, end in zip(first, past, strict=True)
        ]
        shifts = np.maximum(np.array(widths) - bits, 0).astype(np.uint64)
        cell = np.searchsorted(self.ranges.array[::2], values, side="right") - 1
        piece = (_ordinal(values) - first[cell]).view(np.uint64) >> shifts[cell]
        return sketched(inside, self.capacity, (cell << bits) + piece.view(np.int64))


def distribution_of(values: Expression) -> Scans[Distribution]:
    return (yield from scan(Sketch(values))).distribution


def zoomed(
    values: Expression, known: Distribution, cells: Array, bits: int = _ZOOM_BITS, room: int = 0
) -> Scans[Distribution]:
    """The same distribution, with the cells marked in `cells` cut finer.

    The finer cells may number `room`, or by default some thousands.
    """
    ranges = np.column_stack([known.low[cells], np.nextafter(known.high[cells], np.inf)])
    capacity = max(room, _ZOOM_CELLS, _CELLS_IN_A_RANGE * len(ranges))
    fine = yield from scan(Zoom(values, Edges.at(ranges.ravel()), bits, capacity))
    every = known[~cells].beside(fine.distribution)
    return every[np.argsort(every.low)]


def pinned(values: Expression, known: Distribution, weight_below: Array) -> Scans[Distribution]:
    """The same distribution, cut until the cell at each cumulative weight holds a single value."""
    while True:
        wanted = np.zeros(len(known.low), bool)
        wanted[known.cell_at(weight_below)] = True
        if not (wanted := wanted & known.mixed).any():
            return known
        # Where the cells hold few enough rows to list them all, this pass is the last.
        few = known.weight[wanted].sum() <= _PINNED_AT_ONCE
        known = yield from zoomed(values, known, wanted, room=_PINNED_AT_ONCE if few else 0)


def quantiles(values: Expression, known: Distribution, shares: Array) -> Scans[Array]:
    """Exactly, the least value with at least each share of the weight at or below it."""
    fine = yield from pinned(values, known, shares * known.total)
    return fine.low[fine.cell_at(shares * known.total)]


def grid_of(values: Expression, known: Distribution, cells: int) -> Scans[Distribution]:
    """Every distinct value if they are known; otherwise about `cells` cells of equal weight."""
    if known.exact:
        return known
    while (heavy := known.mixed & (known.weight * cells > 2 * known.total)).any():
        known = yield from zoomed(values, known, heavy)
    return known.coarsened(cells)
