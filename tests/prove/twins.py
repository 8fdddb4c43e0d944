"""Tables of true steps, each with a twin that one slip makes false.

A table is a text file. A line that starts with `%` is a declaration for the rest of its paragraph, and one
in the first paragraph is for the whole file. Any other line is a step. `«right¦wrong»` marks the slip.
"""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "tables"
_SLIP = re.compile("«([^¦]*)¦([^»]*)»")


class Twins(NamedTuple):
    name: str
    declarations: tuple[str, ...]
    math: str

    def spelled(self, is_true):
        """The declarations and the step."""
        *declarations, math = (
            _SLIP.sub(r"\1" if is_true else r"\2", t) for t in (*self.declarations, self.math)
        )
        return declarations, math


def twins():
    for file in sorted(FOLDER.glob("*.txt")):
        common, own = None, []
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            if not line:
                common, own = own if common is None else common, []
            elif line.startswith("%"):
                own.append(line[1:].strip())
            elif not line.startswith("#"):
                yield Twins(f"{file.stem}:{number}", (*(common or ()), *own), line)
