"""A derivation: a function that is run once, when its steps are first needed."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import TYPE_CHECKING, Any

from symverify.core.source import InputError, Problem
from symverify.core.step import Passage
from symverify.script.places import as_problem, start_of

if TYPE_CHECKING:
    from symverify.script.recorder import Recorder

_REGISTER = "__derivations__"


@dataclass(frozen=True)
class Recording:
    passage: Passage
    problems: tuple[Problem, ...]
    """What stopped it. The steps before that are kept."""
    returned: Any
    files: tuple[str, ...]
    """Those that its spans may point into."""


class Derivation:
    def __init__(self, function: Callable[[Recorder], Any]) -> None:
        if not isinstance(function, FunctionType) or inspect.isgeneratorfunction(function):
            raise InputError("@derivation must stand directly above a plain function")
        if inspect.iscoroutinefunction(function):
            raise InputError("a derivation cannot be async")
        self.function = function
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        self.span = start_of(function.__code__.co_filename, function.__code__.co_firstlineno)
        self._recording: Recording | None = None
        self._is_running = False
        function.__globals__.setdefault(_REGISTER, []).append(self)

    def __repr__(self) -> str:
        return f"<derivation {self.__name__}>"

    @property
    def recording(self) -> Recording:
        if self._is_running:
            raise InputError(f"the derivation {self.__name__} depends on itself")
        if self._recording is None:
            self._is_running = True
            try:
                self._recording = self._record()
            finally:
                self._is_running = False
        return self._recording

    @property
    def result(self) -> Any:
        """What the function returns: the definitions and formulas that it offers to others."""
        for problem in self.recording.problems:
            raise InputError(f"{self.__name__} stopped at {problem.span}: {problem.message}")
        return self.recording.returned

    def _record(self) -> Recording:
        # SymPy is imported only now, so that finding and listing derivations stays quick.
        from symverify.script.recorder import Recorder
        from symverify.script.runtime import as_written

        recorder = Recorder(self.span)
        returned, problems = None, []
        try:
            returned = as_written(self.function)(recorder)
            recorder.finish()
        except (Exception, SystemExit) as error:
            problems.append(as_problem(error, self.span))
        passage = Passage(self.__name__, tuple(recorder.steps), inspect.cleandoc(self.__doc__ or ""))
        return Recording(passage, tuple(problems), returned, tuple(recorder.files))


def defined_in(namespace: dict[str, Any]) -> list[Derivation]:
    """The derivations of a module in order, with any whose name was reused, and without imported ones."""
    return list(namespace.get(_REGISTER, ()))
