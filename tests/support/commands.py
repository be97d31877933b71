"""Running the command line as a user would."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

STREAMWP = [sys.executable, "-m", "streamwp"]


def run(*arguments, stdin=None, timeout=180, **options):
    return subprocess.run(
        [*STREAMWP, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def closed_port():
    """A loopback port that we hold and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
