"""Models by name or from a file."""

from streamwp.models.base import Model
from streamwp.models.thesis.wps import Wps
from streamwp.settings import Settings


def load_model(settings: Settings) -> Model:
    return Wps()
