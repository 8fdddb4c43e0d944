"""`symverify check`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable
from functools import partial

from symverify.check import Checker, Settings
from symverify.cli.output import console_for, write
from symverify.cli.session import checker_for, run_once
from symverify.core.step import Source
from symverify.core.verdict import grouped
from symverify.report import lines, records, terminal
from symverify.report.console import Console
from symverify.report.tally import Event, Tally

_ON_STANDARD_ERROR = {"json": ("fatal",), "jsonl": ("fatal", "error"), "html": ("fatal",)}


def run(arguments: Namespace) -> int:
    with checker_for(arguments) as checker:
        aside = _ON_STANDARD_ERROR.get(arguments.format, ("fatal",) if arguments.output else ())
        check = partial(run_once, checker, arguments, partial(_report, arguments), aside)
        if arguments.watch:
            from symverify.cli.watch import watch

            watch(check, arguments)
        return check().exit_status(arguments.strict)


def show(sources: Iterable[Source]) -> int:
    """Check and report sources that are already read, as a script that is run directly does."""
    tally = Tally()
    with Checker(Settings()) as checker:
        write(terminal.report(grouped(tally.follow(checker.stream(sources))), console_for(sys.stdout)))
    return tally.exit_status()


def _report(arguments: Namespace, events: Iterable[Event]) -> Iterable[str]:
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
            return lines.report(grouped(events), line, doubts=arguments.verbose or arguments.strict)
    console = Console() if arguments.output else console_for(sys.stdout)
    return terminal.report(grouped(events), console, arguments.verbose, arguments.strict)
