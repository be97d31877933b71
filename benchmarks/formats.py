"""`replay` of a season in each table format, beside the same season as JSON Lines.

Real games are repeated under new ids to fill a season. Commands are timed whole, start-up
included; with --cpu, by the processor's time and not the clock's.
"""

import gzip
import multiprocessing
import shutil
import tempfile
from pathlib import Path

from benchmarks.replay import SEASON_GAMES, cost, row
from tests.support.commands import STREAMWP
from tests.support.data import DATA

# Each format's real file, and its column of game ids.
TABLES = {
    "hockey_scraper": ("seasons/hockey-scraper-2018-19.csv.gz", "Game_Id"),
    "hockeyR": ("seasons/hockeyR-2022-23-part.csv.gz", "game_id"),
    "nhlscrapr": ("tables/nhlscrapr-2015-playoffs.csv.gz", "gcode"),
}


def write_inputs(name: str, folder: Path) -> None:
    import polars as pl

    from streamwp.messages.codec import encode
    from streamwp.sources.reading import read_sources

    path, column = TABLES[name]
    real = pl.read_csv(DATA / path, encoding="utf8-lossy", infer_schema_length=None)
    number = pl.col(column).rle_id().cast(pl.Int64)
    games = real.select(number.max()).item() + 1
    first_id = pl.col(column) // 10_000 * 10_000 + 1
    season = pl.concat(
        real.with_columns((first_id + number + done).alias(column))
        for done in range(0, SEASON_GAMES, games)
    ).filter(number < SEASON_GAMES)
    season.write_parquet(folder / "season.parquet", row_group_size=50_000)
    season.write_csv(folder / "season.csv")
    with (
        (folder / "season.csv").open("rb") as plain,
        gzip.open(folder / "season.csv.gz", "wb", compresslevel=3) as packed,
    ):
        shutil.copyfileobj(plain, packed)
    season.filter(number < SEASON_GAMES // 10).write_csv(folder / "tenth.csv")
    with (folder / "season.jsonl").open("wb") as file:
        records = read_sources([folder / "season.parquet"])
        file.writelines(encode(record.event) + b"\n" for record in records)


def main() -> None:
    print("| Path | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for name in TABLES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            # In another process, since a command's peak memory starts from its parent's.
            writer = multiprocessing.Process(target=write_inputs, args=(name, folder))
            writer.start()
            writer.join()
            costs = {
                file: cost(*STREAMWP, "replay", folder / file, "--output", folder / "out.jsonl")
                for file in (
                    "season.jsonl",
                    "season.csv.gz",
                    "season.csv",
                    "season.parquet",
                    "tenth.csv",
                )
            }
        peer, whole, tenth = costs["season.jsonl"], costs["season.csv"], costs["tenth.csv"]
        for kind in ("csv", "csv.gz", "parquet"):
            seconds = costs[f"season.{kind}"].seconds
            row(f"{name} .{kind}, beside JSON Lines", seconds, peer.seconds, "at most 1.5x")
        row(f"{name}, a season beside a tenth", whole.seconds, tenth.seconds, "at most 11x")
        row(f"{name}, the same in memory", whole.megabytes, tenth.megabytes, "flat", "MB")


if __name__ == "__main__":
    main()
