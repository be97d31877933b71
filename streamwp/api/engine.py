"""An engine with its model and strengths."""

from streamwp.engine import Engine
from streamwp.models.catalogue import load_model
from streamwp.settings import Settings
from streamwp.strengths.defaults import load_prior


def engine_for(settings: Settings) -> Engine:
    return Engine(load_model(settings), load_prior(settings.strengths))
