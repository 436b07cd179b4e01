"""Rich's console, set up so that text goes through it as text, never as markup or control codes."""

import os
from typing import Literal

from rich.console import Console
from rich.text import Text

from fairaudit.report.escaping import one_line


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which here means a broken gate. `| head` must not say that.
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        self.quiet = True


def console(*, stderr: bool = False) -> Console:
    """A console that honours NO_COLOR, and prints no styles unless it is on a terminal."""
    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False, color_system=colours)


def cell(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)
