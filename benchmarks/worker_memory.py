"""The worker's peak memory in a ten-season backfill, and with 10,000 games open at once.

The real seasons are sent repeatedly under new ids. Each game is open for all of its events but
the last, so the open games are as large as games get. Peaks are read from /proc, on Linux.
"""

import re
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from msgspec.structs import replace

from streamwp.messages.events import GameEnd
from streamwp.sources.reading import read_sources
from tests.support.broker import any_broker
from tests.support.data import DATA
from tests.support.kafka import Stream, pairs, until

OPEN_GAMES = 10_000


def seasons():
    """Full seasons, without end."""
    for number, path in enumerate(cycle(sorted(DATA.glob("seasons/events-201[345]-*")))):
        events = (record.event for record in read_sources([path]))
        yield [replace(event, game=f"{event.game}-{number}") for event in events]


def peak_after(stream, worker, events):
    total = worker.metric("streamwp_updates_total") + len(events)
    stream.send(pairs(events))
    until(lambda: time.sleep(0.5) or worker.metric("streamwp_updates_total") == total, 300)
    status = Path(f"/proc/{worker.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def backfill(stream):
    worker = stream.worker().ready()
    peaks = [peak_after(stream, worker, season) for season in islice(seasons(), 10)]
    print(f"| Backfill, after one season | {peaks[0]:.0f} MB | |")
    print(
        f"| Backfill, after ten | {peaks[-1]:.0f} MB, {peaks[-1] / peaks[0]:.2f}x | 400 MB, 1.2x |"
    )
    worker.stop()
    rebuilt = stream.worker().ready().logged("seconds")
    games, seconds = sum(e["games"] for e in rebuilt), max(e["seconds"] for e in rebuilt)
    print(f"| Then rebuilding the {games} games held | {seconds:.1f} s | |", flush=True)


def open_at_once(stream):
    worker, games = stream.worker().ready(), set()
    for season in seasons():
        ids = list(dict.fromkeys(event.game for event in season))
        games.update(ids[: OPEN_GAMES - len(games)])
        events = [e for e in season if e.game in games and not isinstance(e, GameEnd)]
        peak = peak_after(stream, worker, events)
        if worker.metric("streamwp_open_games") == OPEN_GAMES:
            break
    print(f"| {OPEN_GAMES:,} open games | {peak:,.0f} MB | 2,000 MB |", flush=True)


LOADS = {"backfill": backfill, "open_at_once": open_at_once}


def main():
    print("| Load | Result | Target |\n|---|--:|--:|")
    with any_broker() as brokers:
        for name in sys.argv[1:] or LOADS:
            with Stream(brokers, f"memory-{time.time_ns()}") as stream:
                stream.callback(stream.delete_topics)
                LOADS[name](stream)


if __name__ == "__main__":
    main()
