"""The command line. Commands parse, call and print, and import what they need when they run."""

import atexit
import gc
import io
import os
import signal
import sys

from fairaudit.cli.commands import app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A cancelled CI job then cleans up as an interrupt does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python's last search for garbage would take apart a whole laid-out PDF, only to exit.
    atexit.register(gc.freeze)
    # Nearly all the objects that a command makes are kept until it exits.
    gc.set_threshold(1_000_000)
    # No matrix here is large, and idle BLAS threads spin on the cores that tally.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would search every installed package for plugins, and show them each result.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    app(prog_name="fairaudit")
