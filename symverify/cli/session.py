"""What the subcommands share: a checker set up from the arguments, and one pass over the files."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from symverify.check import Checker, Inputs, RunnerError, Settings, default_cache
from symverify.check.run.files import STANDARD_INPUT
from symverify.check.run.selection import Selector, all_of, in_ranges
from symverify.check.run.settings import RECURSION_LIMIT
from symverify.cli.output import UsageError, complain, is_file, may_replace, refusal_to_replace, write
from symverify.cli.progress import Progress
from symverify.cli.ranges import split_ranges
from symverify.cli.status import Status
from symverify.core.source import InputError, Problem, Span
from symverify.core.step import Source
from symverify.read.scan.config import Config
from symverify.report.findings import Texts, of_problem
from symverify.report.lines import concise
from symverify.report.tally import Event


@contextmanager
def checker_for(arguments: Namespace) -> Iterator[Checker]:
    settings = Settings(
        jobs=arguments.jobs,
        cache=None if arguments.no_cache else default_cache(),
        seconds=arguments.time_limit,
        scheduler=arguments.scheduler,
    )
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    if arguments.config is not None:
        try:
            Inputs([], config=arguments.config).config_for(os.curdir)
        except InputError as error:
            raise UsageError(f"{error.span or arguments.config}: {error.message}") from error
    try:
        with Checker(settings) as checker:
            yield checker
    except RunnerError as error:
        raise UsageError(str(error)) from error


def inputs_of(arguments: Namespace) -> Inputs:
    paths, _ = split_ranges(arguments.paths)
    if arguments.stdin_filename is not None and paths not in ([], [STANDARD_INPUT]):
        raise UsageError("--stdin-filename names standard input, so give no other PATH")
    if arguments.stdin_filename is None and not paths:
        raise UsageError("name at least one PATH, such as . for this folder")
    output = arguments.output
    return Inputs(
        paths or [STANDARD_INPUT],
        scripts=arguments.scripts,
        config=arguments.config,
        force_exclude=arguments.force_exclude,
        stdin_name=arguments.stdin_filename,
        own_output=output if is_file(output) and may_replace(output, _is_ours) else None,
    )


class Run:
    """One pass over the files."""

    def __init__(
        self, checker: Checker, arguments: Namespace, on_read: Callable[[list[str]], None] | None = None
    ) -> None:
        self.inputs = inputs_of(arguments)
        self.status = Status(arguments.strict, self._fail_on)
        self._on_read = on_read
        self._checker = checker
        self._arguments = arguments
        self._selectors = [in_ranges(split_ranges(arguments.paths)[1])]
        self._configs: dict[str, Config | None] = {}
        self._progress = Progress(len(self.inputs.found), sys.stderr)

    def narrow(self, selector: Selector) -> None:
        self._selectors.append(selector)

    def events(self) -> Iterator[Event]:
        sources = map(self._inspected, self._checker.read(self.inputs))
        try:
            yield from self._checker.stream(sources, all_of(*self._selectors), self._progress.tick)
        finally:
            self._progress.erase()

    def counted(self, events: Iterable[Event], aside: Collection[str]) -> Iterator[Event]:
        """Let the events decide the status. Problems of the severities `aside` go to standard error."""
        for event in self.status.follow(events):
            if isinstance(event, Source):
                for problem in (problem for problem in event.problems if problem.severity in aside):
                    self._progress.erase()
                    complain(concise(of_problem(problem, Texts(event))).rstrip("\n"))
            yield event

    def write(self, pieces: Iterable[str]) -> None:
        """To where the arguments say, unless that would destroy something."""
        output = self._arguments.output
        if is_file(output) and self.inputs.own_output is None and not self._arguments.force:
            raise refusal_to_replace(output)
        try:
            write(self._progress.around(pieces), output, lambda: self.status.read_a_file)
        finally:
            self._progress.erase()
        if is_file(output) and not self.status.read_a_file:
            complain(f"No input could be checked, so {output} was not written.")

    def config_of(self, source: Source) -> Config | None:
        return self._configs.get(os.path.dirname(source.file))

    def fails_on_doubts(self) -> bool:
        """Whether an undecided step can fail the run, so that the report must show it."""
        if self._arguments.strict or self._arguments.fail_on:
            return bool(self._arguments.strict or self._arguments.fail_on == "unknown")
        with suppress(InputError):  # The file's own problems will hold it.
            configs = map(self.inputs.config_for, self.inputs.paths)
            return any(config and config.fail_on == "unknown" for config in configs)
        return False

    def _fail_on(self, source: Source) -> str | None:
        config = self.config_of(source)
        return self._arguments.fail_on or (config.fail_on if config else None)

    def _inspected(self, source: Source) -> Source:
        files = [source.file, *(file for file, _, _ in source.texts)]
        if self._on_read:
            self._on_read(files)
        for output in (self._arguments.output, getattr(self._arguments, "write_baseline", None)):
            _protect(files, output)
        folder = os.path.dirname(source.file)
        try:
            if folder not in self._configs:
                self._configs[folder] = self.inputs.config_for(source.file)
        except InputError as error:
            at = error.span or Span(source.file, 1, 1, 1, 1)
            problem = Problem("fatal", error.message, at, error.remedy)
            return replace(source, problems=tuple(dict.fromkeys((*source.problems, problem))))
        return source


def _is_ours(text: str) -> bool:
    from symverify.report.provenance import is_ours

    return is_ours(text)


def _protect(files: Iterable[str], output: str | None) -> None:
    """Not even `--force` replaces an input."""
    if output is not None and os.path.isfile(output):
        for file in files:
            if os.path.isfile(file) and os.path.samefile(file, output):
                raise UsageError(f"{output} is one of the files being checked; choose another output file")
