"""Move values between Arrow and NumPy.

`pa.array`, `pa.scalar` and `to_numpy` would do, but each imports pandas, which takes longer than
reading a million rows. Nor is anything cast here, since `pyarrow.compute` is slow to
import too, and a clean Parquet file is read without it.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def from_numpy(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """An Arrow array of numbers or booleans, null where `valid` is false."""
    data = _packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_validity(valid), data])


def from_strings(values: Sequence[str | None]) -> pa.Array:
    encoded = [value.encode("utf-8", "replace") if value else b"" for value in values]
    offsets = np.array(list(accumulate(map(len, encoded), initial=0)), np.int32)
    valid = np.array([value is not None for value in values], dtype=bool)
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def to_numpy(array: pa.Array, null: float) -> NDArray[Any]:
    """The values of an array, with `null` in place of each null. It may be a read-only view."""
    values = _values(array)
    return np.where(_unpacked(array, buffer=0), values, null) if array.null_count else values


def to_mask(booleans: pa.Array) -> Mask:
    """Where an array of booleans is true. A null is not."""
    return to_numpy(booleans, null=False)


def spread(per_value: NDArray[Any], column: pa.DictionaryArray, null: float) -> NDArray[Any]:
    """Give each row what was worked out for its entry in the dictionary."""
    table = np.append(per_value, np.array(null, per_value.dtype))
    return table.take(to_numpy(column.indices, null=-1))


def _values(array: pa.Array) -> NDArray[Any]:
    """What an array of numbers or booleans stores, which under a null may be anything."""
    if pa.types.is_boolean(array.type):
        return _unpacked(array, buffer=1)
    integer = "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(
        f"{'f' if pa.types.is_floating(array.type) else integer}{array.type.byte_width}"
    )
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _unpacked(array: pa.Array, buffer: int) -> Mask:
    """One of an array's buffers of bits."""
    skipped, start = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[skipped:]
    return np.unpackbits(packed, count=start + len(array), bitorder="little")[start:].view(bool)


def _packed(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def _validity(valid: Mask | None) -> pa.Buffer | None:
    return None if valid is None or valid.all() else _packed(valid)
