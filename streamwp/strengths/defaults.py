"""The strengths that apply when the user names none."""

import logging
from pathlib import Path

from platformdirs import user_cache_path

from streamwp.errors import StreamwpError
from streamwp.storage import read_document
from streamwp.strengths.file import Strengths
from streamwp.strengths.matchup import Prior

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).with_name("nhl.json.gz")


def cache_path() -> Path:
    """Where `strengths update` writes."""
    return user_cache_path("streamwp") / "strengths.json.gz"


def load_strengths(path: Path | None) -> Strengths:
    """That file; or, for None, the newer of the user's cache and the shipped history."""
    strengths = read_document(path or SHIPPED, Strengths, "strengths file")
    if path is None and cache_path().is_file():
        try:
            cached = load_strengths(cache_path())
        except StreamwpError as error:
            logger.warning("%s; using the shipped strengths", error)
        else:
            return cached if cached.as_of > strengths.as_of else strengths
    return strengths


def load_prior(path: Path | None) -> Prior:
    return load_strengths(path).matchup
