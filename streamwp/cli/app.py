"""The `streamwp` command.

Command modules import the API inside their functions, which keeps `--help` quick.
"""

import importlib
import logging
import sys

import typer

from streamwp.cli.output import say
from streamwp.errors import StreamwpError

app = typer.Typer(
    help="Live win probabilities for ice hockey.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    pass


for _name in ("replay", "watch", "serve", "kafka", "feed", "strengths", "models"):
    try:
        app.add_typer(importlib.import_module(f"streamwp.cli.{_name}").commands)
    except ModuleNotFoundError as _error:
        if _error.name != f"streamwp.cli.{_name}":
            raise


class _WarningLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_WarningLine()])
    try:
        app(prog_name="streamwp")
    except StreamwpError as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
