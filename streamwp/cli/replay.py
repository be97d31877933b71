"""`streamwp replay` and `streamwp demo`."""

import typer

from streamwp.cli import options
from streamwp.cli.output import reporting_problems, write_lines
from streamwp.game.selection import Selection
from streamwp.settings import load_settings

commands = typer.Typer()


@commands.command()
def replay(
    sources: options.Sources,
    speed: options.Speed = None,
    team: options.Teams = None,
    game: options.Games = None,
    model: options.ModelName = None,
    strengths: options.StrengthsFile = None,
    nhl_url: options.NhlUrl = None,
    config: options.Config = None,
) -> None:
    """Turn recorded games into win probabilities."""
    from streamwp.api.replay import replay_batches

    settings = load_settings(config, model=model, strengths=strengths, nhl_url=nhl_url)
    selection = Selection(team or (), game or ())
    with reporting_problems() as report:
        for batch in replay_batches(sources, settings, report, selection=selection, speed=speed):
            write_lines(batch)
