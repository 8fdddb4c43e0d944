import os
from pathlib import Path

import pytest


@pytest.fixture
def snapshot():
    """Compares with a file in snapshots/. `UPDATE_SNAPSHOTS=1 pytest` rewrites those; read the diff."""

    def compare(name, text):
        path = Path(__file__).parent / "snapshots" / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, "utf-8")
        assert text == path.read_text("utf-8")

    return compare
