"""Any source to records: a file, a folder or standard input, recognised by its content."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

from streamwp.errors import StreamwpError
from streamwp.game.selection import EVERY_GAME, Selection
from streamwp.settings import Settings
from streamwp.sources.json_lines import read_json_lines, selected
from streamwp.sources.record import Record
from streamwp.sources.streams import Stream, whole_lines
from streamwp.sources.versions import Versions

UNKNOWN_FORMAT = "not a format that streamwp reads"
_EVENT = re.compile(rb'\s*\{.*"game"\s*:')


def read_sources(
    sources: Iterable[str | Path],
    *,
    selection: Selection = EVERY_GAME,
    nhl_url: str = Settings().nhl_url,
    progress: Callable[[float, float], None] | None = None,
) -> Iterator[Record]:
    """Every event in the sources, in order. Bad input gives a record that holds the error."""
    versions, games = Versions(), set[str]()
    paths = [p for s in sources for p in (sorted(Path(s).rglob("*")) if Path(s).is_dir() else [s])]
    for path in paths:
        source = str(path)
        try:
            with open(0 if path == "-" else path, "rb", buffering=0) as file:
                stream = Stream(file)
                blocks = stream.blocks()
                head = next(blocks, b"")
                blocks = chain([head], blocks)
                if head.lstrip().startswith(b"{"):
                    yield from selected(read_json_lines(blocks, source), selection, games)
                    continue
                from streamwp.sources.tables.files import csv_games, csv_layout

                layout = csv_layout(head.partition(b"\n")[0])
                if layout is None:
                    raise StreamwpError(UNKNOWN_FORMAT)
                for records in csv_games(blocks, layout, source, selection):
                    yield from versions.supersede(getattr(records[0].event, "game", ""), records)
        except StreamwpError as error:
            yield Record(error, source)
        except OSError as error:
            yield Record(StreamwpError(error.strerror), source)
