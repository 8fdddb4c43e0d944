"""Derivations that check themselves: in a notebook, at the prompt, and in a script that is run directly."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from symverify.core.claim import Fact
from symverify.core.expr import Expr, Use
from symverify.core.verdict import Result
from symverify.script import recording
from symverify.script.loader import as_source

if TYPE_CHECKING:
    from symverify.api import Report


class ScriptResult(Result):
    """A step's result, with its sides as SymPy expressions."""

    @property
    def lhs(self) -> Any:
        return self._side(0)

    @property
    def rhs(self) -> Any:
        return self._side(1)

    def _side(self, position: int) -> Any:
        from symverify.script.to_sympy import to_sympy

        assert self.step.written is not None
        return to_sympy(self.step.written.children[position])


def checked(file: str, recordings: list[recording.Recording]) -> Report:
    from symverify.api import Report, check_source

    source = as_source(file, recordings)
    report = check_source(source)
    # The steps are taken from the source, since a copy from a worker has lost its SymPy symbols.
    results = (replace(result, step=step) for result, step in zip(report.results, source.steps, strict=True))
    return Report(report.source, tuple(ScriptResult(**vars(result)) for result in results))


class Derivation(recording.Derivation):
    _checked: tuple[Derivation, Report] | None = None

    def check(self) -> Report:
        """The verdict on each step."""
        if self._checked is None or self._checked[0] is not self or self._checked[1].source.problems:
            self._checked = self, checked(self.span.file, self.recordings)
        return self._checked[1]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.check()._repr_html_(), "text/plain": str(self.check())}


def _simplified(expr: Expr, facts: Sequence[Fact], definitions: Sequence[Use]) -> Expr:
    from symverify.prove.simplify import simplified

    return simplified(expr, facts, definitions)


def derivation(function: Callable[..., Any]) -> Derivation:
    """Mark a function of `d` as a derivation, and run it. Its expressions are kept exactly as written."""
    return Derivation(function, _simplified)


def check_claim(claim: Any, assuming: Iterable[Any] = ()) -> Report:
    """Check one statement, such as `Eq(a, b)` or `a <= b`, with no derivation around it.

    SymPy simplifies an argument before it gets here, so write `lambda: ...` to have it kept as written.
    """
    from symverify.script.recorder import Recorder
    from symverify.script.runtime import evaluated

    d = Recorder()
    d.assume(*map(evaluated, assuming))
    d.claim(evaluated(claim))
    return checked(d.steps[0].span.file, [d.recording()])


def main() -> None:
    """Check the calling script's derivations, print the report, and exit with the command's status.

    It does nothing in a script that is being imported, or checked by the command or by pytest.
    """
    namespace = sys._getframe(1).f_globals
    if namespace.get("__name__") != "__main__":
        return
    from symverify.cli.check import show

    source = as_source(namespace.get("__file__", "<script>"), recording.recordings_in(namespace))
    raise SystemExit(show([source]))
