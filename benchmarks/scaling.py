"""`train` and `evaluate` at ten times the input."""

import tempfile
from pathlib import Path

from benchmarks.replay import cost, real_games, row
from tests.support.commands import STREAMWP

if __name__ == "__main__":
    print("| Path | Ours | Peer | Ratio | Target, at most |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        small = real_games(Path(folder, "small.jsonl"), "events-*", 441)
        large = real_games(Path(folder, "large.jsonl"), "events-*")
        for command in (["train", "--output", Path(folder, "model.json")], ["evaluate"]):
            once, tenfold = (cost(*STREAMWP, *command, games) for games in (small, large))
            name = f"`{command[0]}` on 4,410 real games, against a tenth"
            row(f"{name}: time", tenfold.seconds, once.seconds, "11x")
            row(f"{name}: memory", tenfold.megabytes, once.megabytes, "", "MB")
