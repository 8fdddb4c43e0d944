"""Derivations that check themselves: in a notebook, and in a script that is run directly."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from symverify.script import recording
from symverify.script.loader import as_source

if TYPE_CHECKING:
    from symverify.api import Report
    from symverify.script.recorder import Recorder


class Derivation(recording.Derivation):
    _report: Report | None = None

    def check(self) -> Report:
        """The verdict on each step."""
        from symverify.api import check_source

        if self._report is None:
            self._report = check_source(as_source(self.span.file, [self.recording]))
        return self._report

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.check()._repr_html_(), "text/plain": str(self.check())}


def derivation(function: Callable[[Recorder], Any]) -> Derivation:
    """Mark a function of one argument, `d`, as a derivation. Its expressions are kept exactly as written."""
    return Derivation(function)


def main() -> None:
    """Check the calling script's derivations, print the report, and exit with the command's status.

    It does nothing in a script that is being imported, or checked by the command or by pytest.
    """
    namespace = sys._getframe(1).f_globals
    if namespace.get("__name__") != "__main__":
        return
    from symverify.cli.check import show

    recordings = [each.recording for each in recording.defined_in(namespace)]
    raise SystemExit(show([as_source(namespace.get("__file__", "<script>"), recordings)]))
