"""`symverify check`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

from symverify.check import Checker, Settings
from symverify.cli import output
from symverify.cli.output import UsageError, console_for
from symverify.cli.ranges import split_ranges
from symverify.cli.session import Run, checker_for
from symverify.cli.status import Status
from symverify.core.step import Source
from symverify.core.verdict import grouped
from symverify.report import lines, records, terminal
from symverify.report.console import Console
from symverify.report.tally import Event, Tally, counted

if TYPE_CHECKING:
    from symverify.cli.baseline import Baseline

_ON_STANDARD_ERROR = {"json": ("fatal",), "jsonl": ("fatal", "error"), "html": ("fatal",)}


def run(arguments: Namespace) -> int:
    with checker_for(arguments) as checker:
        if arguments.write_baseline is not None:
            return _write_baseline(Run(checker, arguments), arguments)
        if arguments.watch:
            from symverify.cli.watch import watch

            watch(partial(_check, checker, arguments), arguments)
        status = _check(checker, arguments).status
    # A change need not touch any step.
    return status.code(expects_steps=arguments.changed_since is None)


def show(sources: Iterable[Source]) -> int:
    """Check and report sources that are already read, as a script that is run directly does."""
    status = Status()
    with Checker(Settings()) as checker:
        output.show(terminal.report(grouped(status.follow(checker.stream(sources))), console_for(sys.stdout)))
    return status.code()


def _check(checker: Checker, arguments: Namespace, on_read: Callable[[list[str]], None] | None = None) -> Run:
    this = Run(checker, arguments, on_read)
    if arguments.changed_since is not None:
        from symverify.cli.changes import Changes

        this.narrow(Changes(arguments.changed_since, this.inputs, checker))
    events = this.events() if arguments.no_baseline else _less_the_baseline(this, arguments.baseline)
    aside = _ON_STANDARD_ERROR.get(arguments.format, ("fatal",) if arguments.output else ())
    this.write(_report(arguments, this.counted(events, aside), this.fails_on_doubts()))
    return this


def _less_the_baseline(this: Run, named: str | None) -> Iterator[Event]:
    """Without `--baseline`, each document has the one that its `symverify.toml` names."""

    @cache
    def loaded(file: str) -> Baseline:
        from symverify.cli.baseline import Baseline

        return Baseline.load(file)

    if named is not None:
        loaded(named)
    events = this.events()
    for event in events:
        config = this.config_of(event) if isinstance(event, Source) else None
        file = named or (config.baseline if config else None)
        if file is None:
            yield event
        else:
            checked = loaded(file).without_known(next(grouped(chain([event], events))))
            yield checked.source
            yield from checked.results


def _write_baseline(this: Run, arguments: Namespace) -> int:
    from symverify.cli.baseline import Baseline, is_baseline

    file = arguments.write_baseline
    is_partial = arguments.changed_since is not None or split_ranges(arguments.paths)[1]
    if is_partial or arguments.watch or arguments.output:
        raise UsageError(
            "--write-baseline records whole files: give no range, --changed-since, --watch or -o"
        )
    baseline = Baseline(file)
    if output.is_file(file) and not arguments.force:
        if not output.may_replace(file, is_baseline):
            raise output.refusal_to_replace(file)
        if os.path.exists(file) and os.path.getsize(file):
            baseline = Baseline.load(file)
    tally = Tally()
    count = baseline.record(grouped(tally.follow(this.counted(this.events(), ("fatal",)))))
    output.complain(tally.coverage())
    if this.status.code() == 2 or not this.status.read_a_file:
        raise UsageError(f"{file} was not written, since not every input could be checked")
    output.write([baseline.text()], file)
    output.complain(f"Recorded {counted(count, 'finding')} in {file}.")
    return 0


def _report(arguments: Namespace, events: Iterable[Event], shows_doubts: bool) -> Iterable[str]:
    match arguments.format:
        case "json":
            return records.json_document(events)
        case "jsonl":
            return records.json_lines(events)
        case "html":
            from symverify.report import html

            return html.page(grouped(events))
        case "concise" | "github":
            line = lines.concise if arguments.format == "concise" else lines.github
            return lines.report(grouped(events), line, doubts=arguments.verbose or shows_doubts)
    console = Console() if arguments.output else console_for(sys.stdout)
    return terminal.report(grouped(events), console, arguments.verbose, shows_doubts)
