import pytest

from tests.support.nhl_server import NhlServer


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with NhlServer() as stand_in:
        yield stand_in
