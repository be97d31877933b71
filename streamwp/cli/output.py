"""Standard output for programs, and standard error for people."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from streamwp.callbacks import Progress, Report
from streamwp.messages.codec import encode_lines
from streamwp.views.text import printable


def for_people() -> bool:
    return sys.stdout.isatty()


def write_lines(items: Iterable[object]) -> None:
    """Write JSON Lines, and flush them."""
    try:
        sys.stdout.buffer.write(encode_lines(items))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # A reader such as `head` has all it wants. Python would fail again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


def say(message: str) -> None:
    print(f"streamwp: {printable(message)}", file=sys.stderr)


@contextmanager
def reporting_problems() -> Iterator[Report]:
    """A callback that shows a problem and lets the work go on. Any makes the exit status 1."""
    failed = False

    def report(problem: str) -> None:
        nonlocal failed
        failed = True
        say(problem)

    yield report
    if failed:
        raise typer.Exit(1)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A callback that takes the work done and the total. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=for_people()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
