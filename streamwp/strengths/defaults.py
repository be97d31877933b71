"""The strengths that apply when the user names none."""

from pathlib import Path

from streamwp.storage import read_document
from streamwp.strengths.file import Strengths
from streamwp.strengths.matchup import Prior

SHIPPED = Path(__file__).with_name("nhl.json.gz")


def load_strengths(path: Path | None) -> Strengths:
    return read_document(path or SHIPPED, Strengths, "strengths file")


def load_prior(path: Path | None) -> Prior:
    return load_strengths(path).matchup
