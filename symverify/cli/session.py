"""What the subcommands share: a checker set up from the arguments, and one pass over the files."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from symverify.check import Checker, RunnerError, Settings, default_cache, find_files
from symverify.cli.output import UsageError, write
from symverify.cli.progress import Progress
from symverify.cli.ranges import in_ranges, split_ranges
from symverify.core.step import Source
from symverify.report.findings import Texts, of_problem
from symverify.report.lines import concise
from symverify.report.tally import Event, Tally

Report = Callable[[Iterable[Event]], Iterable[str]]


@contextmanager
def checker_for(arguments: Namespace) -> Iterator[Checker]:
    settings = Settings(
        jobs=arguments.jobs,
        cache=None if arguments.no_cache else default_cache(),
        seconds=arguments.time_limit,
        scheduler=arguments.scheduler,
    )
    try:
        with Checker(settings) as checker:
            yield checker
    except RunnerError as error:
        raise UsageError(str(error)) from error


def run_once(
    checker: Checker,
    arguments: Namespace,
    report: Report,
    aside: Collection[str],
    on_read: Callable[[Source], None] | None = None,
) -> Tally:
    """Check the paths and write the report. Problems of the severities `aside` go to standard error."""
    paths, ranges = split_ranges(arguments.paths)
    files = find_files(paths, arguments.documents_only)
    tally, progress = Tally(), Progress(len(files), sys.stderr)

    def inspected(events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Source):
                _protect(event, arguments.output)
                if on_read:
                    on_read(event)
                texts = Texts(event)
                for problem in (problem for problem in event.problems if problem.severity in aside):
                    progress.erase()
                    sys.stderr.write(concise(of_problem(problem, texts)))
            yield event

    sources = checker.read(files, paths)
    events = progress.follow(tally.follow(inspected(checker.stream(sources, in_ranges(ranges)))))
    try:
        write(progress.around(report(events)), arguments.output)
    finally:
        progress.erase()
    return tally


def files_behind(source: Source) -> list[str]:
    return [source.file, *(file for file, _, _ in source.texts)]


def _protect(source: Source, output: str | None) -> None:
    if output is not None and os.path.isfile(output):
        for file in files_behind(source):
            if os.path.isfile(file) and os.path.samefile(file, output):
                raise UsageError(f"{output} is one of the files being checked; choose another output file")
