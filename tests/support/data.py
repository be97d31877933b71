"""Real games and results. They are read in place and are not part of the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("STREAMWP_TEST_DATA", ROOT.parent / "shared" / "data"))


def unavailable(reason):
    """Skip the test, except in CI, where everything has to run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real(pattern):
    """The real data files that match a glob, sorted."""
    paths = sorted(DATA.glob(pattern))
    if not paths:
        unavailable(f"no real data at {DATA / pattern}; set STREAMWP_TEST_DATA")
    return paths
