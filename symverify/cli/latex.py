"""`symverify latex`."""

from __future__ import annotations

from argparse import Namespace

from symverify.cli.output import complain
from symverify.cli.session import checker_for, run_once
from symverify.core.verdict import grouped
from symverify.report.latex import Layout, export


def run(arguments: Namespace) -> int:
    layout = Layout(arguments.standalone, arguments.verbose, arguments.line_width)
    with checker_for(arguments) as checker:
        tally = run_once(
            checker, arguments, lambda events: export(grouped(events), layout), ("fatal", "error")
        )
    if arguments.output:
        complain(tally.coverage())
    return tally.exit_status(arguments.strict)
