"""Places to keep things for later: memory up to a budget, then a temporary file."""

import pickle
import tempfile
import threading
from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import IO, Any, TypeVar

from fairaudit.errors import refusal
from fairaudit.stats.totals import Array

T = TypeVar("T")


class _Overflow:
    """The file has no name, so no copy of the data outlives the process, however that ends."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def write(self, thing: object) -> int:
        """Store a thing, and return its position."""
        with self._lock:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                position = self._file.seek(0, 2)
                pickle.dump(thing, self._file, protocol=5)
                self._file.flush()
            except OSError as error:
                raise refusal(
                    f"cannot write working data to {tempfile.gettempdir()}: {error.strerror}",
                    "free some space there, or set TMPDIR to a folder that has more",
                ) from error
            return position

    def read(self, position: int) -> Any:
        assert self._file
        with self._lock:
            self._file.seek(position)
            return pickle.load(self._file)

    def close(self) -> None:
        if self._file:
            self._file.close()


class Spool:
    """Batches of rows, for the passes after the first."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._overflow = _Overflow()

    def keep(self, thing: T, size: int) -> Callable[[], T]:
        """Store a thing of about `size` bytes, and return the function that fetches it."""
        self._budget -= size
        if self._budget >= 0:
            return lambda: thing
        return partial(self._overflow.read, self._overflow.write(thing))

    def close(self) -> None:
        self._overflow.close()


class Buckets:
    """The pieces of a shuffled request. A bucket's pieces are written many at a time."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._size = 0
        self._held: dict[int, list[list[Array]]] = defaultdict(list)
        self._written: dict[int, array[int]] = defaultdict(lambda: array("q"))
        self._overflow = _Overflow()

    def add(self, pieces: dict[int, list[Array]]) -> None:
        if self._size > self._budget:
            for bucket, held in self._held.items():
                self._written[bucket].append(self._overflow.write(held))
                held.clear()
            self._size = 0
        for bucket, piece in pieces.items():
            self._held[bucket].append(piece)
            self._size += sum(part.nbytes for part in piece)

    @property
    def numbers(self) -> list[int]:
        return list(self._held)

    def pieces(self, bucket: int) -> list[list[Array]]:
        """In the order in which they were added."""
        written = map(self._overflow.read, self._written.get(bucket, ()))
        return [piece for some in (*written, self._held[bucket]) for piece in some]

    def close(self) -> None:
        self._overflow.close()
