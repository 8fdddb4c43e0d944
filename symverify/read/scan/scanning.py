"""One scan of a document: the files that it has opened, its macros, its page and its problems."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Literal

from symverify.core.limits import EXPANDED_NODES, EXPANSION_DEPTH
from symverify.core.source import InputError, Problem, Span
from symverify.read.scan.files import start_of
from symverify.read.scan.page import FileEdge, Page
from symverify.read.scan.project import Project, candidates
from symverify.read.scan.tex import conditionals, definitions, expansions, numbers, overlays
from symverify.read.scan.tex.expander import TOKENS_PER_CHARACTER, Expander
from symverify.read.scan.tex.input import ExhaustedError
from symverify.read.scan.text import Text

_COST_OF_OPENING = 200


class NotFoundError(InputError):
    pass


class Scan:
    def __init__(self, project: Project, file: str, top: str | None) -> None:
        """No file is opened outside the folder `top`, and none at all without one."""
        self.project = project
        self.file = file
        self.top = top
        self.page = Page()
        self.tex = Expander(
            conditionals.EXPANDABLE | expansions.EXPANDABLE | numbers.EXPANDABLE,
            definitions.COMMANDS | expansions.COMMANDS | numbers.COMMANDS | overlays.COMMANDS,
        )
        self.tex.unloaded.update(overlays.COMMANDS)
        self.texts: dict[tuple[str, int | None], Text] = {}
        self.included: set[str] = set()
        """The real paths of the files that the document itself asked for."""
        self.names: dict[str, str] = {}
        """By real path, the names under which the user knows some of the files."""
        self._problems: list[Problem] = []
        self._open = [project.files.real(file)]

    @property
    def problems(self) -> list[Problem]:
        faults = (Problem("error", e.message, e.span, e.remedy) for e in self.tex.faults if e.span)
        return list(dict.fromkeys((*self._problems, *faults)))

    @cached_property
    def problems_by_file(self) -> dict[str, list[Problem]]:
        """Once the scan is over."""
        found: dict[str, list[Problem]] = {}
        for problem in self.problems:
            found.setdefault(problem.span.file, []).append(problem)
        return found

    def forget_problems_in(self, files: list[str]) -> None:
        self._problems = [problem for problem in self._problems if problem.span.file not in files]
        self.tex.faults[:] = [
            fault for fault in self.tex.faults if fault.span and fault.span.file not in files
        ]

    def report(
        self, message: str, at: Span, remedy: str = "", severity: Literal["error", "note"] = "error"
    ) -> None:
        self._problems.append(Problem(severity, message, at, remedy))

    def add(self, text: Text) -> Text:
        if self.texts.setdefault((text.file, text.cell), text) is text:
            self.paid_for(text)
        return text

    def paid_for(self, text: Text) -> Text:
        """Allows the work that a text of this length may cost."""
        self.tex.input.credit += TOKENS_PER_CHARACTER * len(text.content)
        return text

    def find(self, name: str, suffix: str, folders: Iterable[str]) -> str:
        """Raises `InputError` with the reason."""
        files = self.project.files
        if name.startswith("|"):
            raise InputError("this input is a shell command, and is never run")
        if self.top is None:
            raise NotFoundError(f"{name} is not read: no files are opened for this text")
        self.tex.input.spend(_COST_OF_OPENING)
        paths = candidates(name, suffix, folders)
        allowed = [path for path in paths if files.is_inside(path, self.top)]
        if found := next((path for path in allowed if files.is_file(path)), None):
            return self.names.get(files.real(found), found)
        if allowed and not any(os.path.islink(path) for path in paths if path not in allowed):
            raise NotFoundError(f"{name} is not read: it was not found")
        raise InputError(f"{name} is not read: it lies outside the project")

    def open(self, path: str, at: Span, *, is_printed: bool = True) -> Text | None:
        """Starts an included file, which the caller must `close`. `None` if a problem was reported."""
        real = self.project.files.real(path)
        if real in self._open:
            self.report(f"{path} is not read again: it includes itself", at, severity="note")
            return None
        try:
            if len(self._open) > EXPANSION_DEPTH:
                raise InputError(f"files are nested over {EXPANSION_DEPTH} deep")
            text = self.texts.get((path, None))
            self.tex.input.spend(len(text.content) if text else 0)
            text = text or self.add(Text(self.project.content(path), path))
        except InputError as error:
            self.included.add(real)
            self.report(f"{path} is not read: {error.message}", at, error.remedy)
            return None
        self._open.append(real)
        self.included.add(real)
        if is_printed:
            self.page.add(FileEdge(path, is_start=True))
        return text

    def close(self, path: str, *, is_printed: bool = True) -> None:
        self._open.pop()
        if is_printed:
            self.page.add(FileEdge(path, is_start=False))

    def is_within(self, real_paths: set[str]) -> bool:
        """Whether one of these files is being read."""
        return not real_paths.isdisjoint(self._open)

    @contextmanager
    def within_limits(self) -> Iterator[None]:
        """Keeps what was printed before the work ran out."""
        try:
            yield
        except ExhaustedError as error:
            self.report(error.message, error.at or start_of(self.file))
            self.tex.input.credit = EXPANDED_NODES

    @contextmanager
    def including(self, name: str, folders: Iterable[str], at: Span) -> Iterator[Text | None]:
        try:
            text = self.open(self.find(name, "", folders), at)
        except InputError as error:
            self.report(error.message, at)
            text = None
        yield text
        if text is not None:
            self.close(text.file)

    def folders_up(self, file: str) -> list[str]:
        return [] if self.top is None else list(self.project.files.folders_up(file, self.top))
