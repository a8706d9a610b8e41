"""Every test has a directory of its own, and nothing goes past loopback."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def sandbox(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    config = tmp_path / "config" / "implicata" / "config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("endpoint = 'http://127.0.0.1:9/none'")
    monkeypatch.setenv("IMPLICATA_CONFIG", str(config))
    for variable in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "IMPLICATA_DATA_DIR"]:
        monkeypatch.setenv(variable, str(tmp_path / "config"))
    monkeypatch.setenv("MPLBACKEND", "svg")
