"""A derivation: a function that is run once, where it stands, and what that run recorded."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self

from symverify.core.claim import Fact
from symverify.core.expr import Expr, Use
from symverify.core.ledger import LedgerEntry
from symverify.core.source import InputError, Problem
from symverify.core.step import Passage
from symverify.script.parameters import cases_of
from symverify.script.places import as_problem, start_of

if TYPE_CHECKING:
    from symverify.script.earlier import EarlierStep

Simplifier = Callable[[Expr, Sequence[Fact], Sequence[Use]], Expr]
"""Works out an expression under these facts, and may write the result with these defined names."""

_REGISTER = "__derivations__"
_WITHOUT_SOURCE = (
    "the source of {} cannot be found, so its expressions are taken as Python and SymPy left them: a/a is 1 "
    "with no condition, 1/3 is a float, and a == b is True or False"
)


@dataclass(frozen=True, eq=False)
class Recording:
    passage: Passage
    problems: tuple[Problem, ...]
    """What stopped it. The steps before that are kept."""
    returned: Any
    files: tuple[str, ...]
    """Those that its spans may point into."""
    ledger: dict[int, LedgerEntry]
    used: tuple[Recording, ...]
    results: tuple[EarlierStep, ...]
    """Its claims and those of the derivations that it uses. The same goes for the definitions."""
    definitions: tuple[Use, ...]
    marks: tuple[Any, ...] = ()
    """Those of pytest."""


class _NotYetError(InputError, NameError):
    """A derivation that is used needs a name that is not defined yet."""


class Derivation:
    """It runs at once, so that it sees its variables as they are at that line.

    One that needs a name from further down, or arguments, runs when its steps are first asked for. The names
    that existed at its line then have their old values.
    """

    def __init__(self, function: Callable[..., Any], simplifier: Simplifier | None = None) -> None:
        if not isinstance(function, FunctionType) or inspect.isgeneratorfunction(function):
            raise InputError("@derivation must stand directly above a plain function")
        if inspect.iscoroutinefunction(function):
            raise InputError("a derivation cannot be async")
        self.function = function
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        self.pytestmark = list(getattr(function, "pytestmark", ()))
        self.span = start_of(function.__code__.co_filename, function.__code__.co_firstlineno)
        self._simplifier = simplifier
        self._arguments: dict[str, Any] = {}
        self._recording: Recording | None = None
        self._is_running = False
        function.__globals__.setdefault(_REGISTER, []).append(self)
        self._values: _Values | None = None
        if function.__code__.co_argcount + function.__code__.co_kwonlyargcount <= 1:
            self.recording  # noqa: B018
        if self._recording is None:
            self._values = _Values(function)

    def __repr__(self) -> str:
        return f"<derivation {self.__name__}>"

    def __call__(self, **arguments: Any) -> Self:
        """This derivation with values for the parameters after `d`."""
        return self._with(arguments, "-".join(map(str, arguments.values())))

    def _with(self, arguments: dict[str, Any], title: str) -> Self:
        case = object.__new__(type(self))
        vars(case).update(
            vars(self), _arguments=self._arguments | arguments, _recording=None, _is_running=False
        )
        case.__name__ = f"{self.__name__}[{title}]"
        return case

    @property
    def recording(self) -> Recording:
        if self._is_running:
            raise InputError(f"the derivation {self.__name__} depends on itself")
        if self._recording is not None:
            return self._recording
        self._is_running = True
        try:
            with contextlib.nullcontext() if self._values is None else self._values.restored():
                recording, lacks_a_name = self._record()
        finally:
            self._is_running = False
        self._recording = None if lacks_a_name else recording
        return recording

    @property
    def recordings(self) -> list[Recording]:
        """One for each case of `pytest.mark.parametrize`, or else its only one."""
        try:
            cases = [] if self._arguments else cases_of(self.pytestmark)
        except InputError as error:
            return [replace(self.recording, problems=(as_problem(error, self.span),))]
        if not cases:
            return [self.recording]
        return [replace(self._with(case.arguments, case.title).recording, marks=case.marks) for case in cases]

    @property
    def result(self) -> Any:
        """What the function returns: the definitions and formulas that it offers to others."""
        recording = self.recording
        for problem in (problem for problem in recording.problems if problem.severity != "note"):
            error = _NotYetError if self._recording is None else InputError
            raise error(f"{self.__name__} stopped at {problem.span}: {problem.message}")
        return recording.returned

    def _record(self) -> tuple[Recording, bool]:
        """Also whether it stopped at a name that is not defined."""
        # SymPy is imported only now, so that finding derivations stays quick.
        from symverify.script.recorder import Recorder
        from symverify.script.runtime import as_written

        recorder = Recorder(simplifier=self._simplifier)
        returned, problems, lacks_a_name = None, [], False
        try:
            function = as_written(self.function)
            if function is None:
                remedy = "to keep them as written, use a file, IPython or a notebook"
                problems.append(Problem("note", _WITHOUT_SOURCE.format(self.__name__), self.span, remedy))
            returned = (function or self.function)(recorder, **self._arguments)
            recorder.finish()
        except (Exception, SystemExit) as error:
            problems.append(as_problem(error, self.span))
            lacks_a_name = isinstance(error, NameError)
        description = inspect.cleandoc(self.__doc__ or "")
        return recorder.recording(self.__name__, description, returned, problems), lacks_a_name


class _Values:
    """The global and enclosing variables of a function, as they are now."""

    def __init__(self, function: FunctionType) -> None:
        self._namespace = function.__globals__
        self._globals = dict(function.__globals__)
        self._cells = _contents(function.__closure__ or ())

    @contextlib.contextmanager
    def restored(self) -> Iterator[None]:
        namespace = self._namespace
        changed = [name for name, old in self._globals.items() if namespace.get(name, old) is not old]
        later = {name: namespace[name] for name in changed}
        cells = _contents(cell for cell, _ in self._cells)
        self._set({name: self._globals[name] for name in changed}, self._cells)
        try:
            yield
        finally:
            self._set(later, cells)

    def _set(self, names: dict[str, Any], cells: list[tuple[Any, Any]]) -> None:
        self._namespace.update(names)
        for cell, value in cells:
            cell.cell_contents = value


def _contents(cells: Iterable[Any]) -> list[tuple[Any, Any]]:
    """Of those that are not empty."""
    found = []
    for cell in cells:
        with contextlib.suppress(ValueError):
            found.append((cell, cell.cell_contents))
    return found


def defined_in(namespace: dict[str, Any]) -> list[Derivation]:
    """The derivations of a module in order, with any whose name was reused, and without imported ones."""
    return list(namespace.get(_REGISTER, ()))


def recordings_in(namespace: dict[str, Any]) -> list[Recording]:
    return [recording for derivation in defined_in(namespace) for recording in derivation.recordings]
