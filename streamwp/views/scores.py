"""Model scores as tables and as a reliability plot."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from streamwp.messages.scores import Estimate, Score
from streamwp.views.terminal import plain


def print_scores(scores: Sequence[Score]) -> None:
    console = Console()
    for name, group in groupby(scores, key=lambda score: score.slice):
        rows = list(group)
        table = Table(
            Column("Model", overflow="fold"),
            *("Log loss", "Against first", "Brier", "Accuracy", "AUC", "Calib. error"),
            title=f"{name.capitalize()}: {rows[0].rows:,} plays in {rows[0].games:,} games",
            title_justify="left",
            title_style="bold",
            box=None,
            padding=(0, 1, 0, 0),
        )
        for row in rows:
            gap = None if row is rows[0] else row.log_loss_gap
            figures = row.log_loss, gap, row.brier, row.accuracy, row.auc, row.calibration_error
            table.add_row(plain(row.model), *map(_with_margin, figures))
        console.print(table, "")
    console.print(
        "± is half of a 95% interval, from resampling games.", style="dim", highlight=False
    )


def training_warnings(scores: Sequence[Score]) -> Iterator[str]:
    for score in _overall(scores):
        if score.games_seen_in_training:
            yield (
                f"{score.model} was trained on {score.games_seen_in_training:,} of these"
                f" {score.games:,} games, so its figures may flatter it"
            )


def plot_reliability(scores: Sequence[Score], path: Path) -> None:
    from matplotlib.figure import Figure

    from streamwp.views.figures import save

    figure = Figure(figsize=(6, 6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", linewidth=1)
    overall = _overall(scores)
    lines = [
        axes.plot(*zip(*[(b.predicted, b.observed) for b in score.reliability], strict=True), "o-")[
            0
        ]
        for score in overall
    ]
    labels = [f"{score.model} (error {score.calibration_error.value:.3f})" for score in overall]
    for label in axes.legend(lines, labels, frameon=False).get_texts():
        label.set_parse_math(False)
    axes.set(
        title=f"Reliability over {overall[0].games:,} games",
        xlabel="Predicted chance of a home win",
        ylabel="Share of home wins",
        xlim=(0, 1),
        ylim=(0, 1),
    )
    save(figure, path)


def _overall(scores: Sequence[Score]) -> list[Score]:
    return [score for score in scores if score.slice == "overall"]


def _with_margin(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    return f"{estimate.value:.4f} [dim]±{(estimate.high - estimate.low) / 2:.3f}[/]"
