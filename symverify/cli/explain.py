"""`symverify explain FILE:LINE`."""

from __future__ import annotations

import re
import sys
from argparse import Namespace

from symverify.check import Inputs
from symverify.check.run.places import NoStepError, Place
from symverify.cli.output import UsageError, console_for, show
from symverify.cli.session import checker_for
from symverify.cli.status import Status
from symverify.report.explanation import explanation
from symverify.report.findings import Texts, of_problem
from symverify.report.snippet import snippet

_PLACE = re.compile(r"(.+?)(?::cell ?(\d{1,9}))?:(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?:?")


def run(arguments: Namespace) -> int:
    place = parse_place(arguments.place)
    with checker_for(arguments) as checker:
        try:
            checked = place.check(
                checker, checker.read(Inputs([place.path_to_read], config=arguments.config))
            )
        except NoStepError as error:
            raise UsageError(str(error)) from error
    texts, console, status = Texts(checked.source), console_for(sys.stdout), Status()
    status.add(checked.source)
    show(console.text(snippet(of_problem(problem, texts), console)) for problem in checked.source.problems)
    for result in checked:
        status.add(result)
        show([console.text(explanation(result, texts, console))])
    return status.code()


def parse_place(text: str) -> Place:
    """`FILE:LINE`, or a place as the reports print it."""
    found = _PLACE.fullmatch(text)
    if found is None:
        raise UsageError(f"expected FILE:LINE, such as notes.tex:12, not {text!r}")
    file, numbers = found[1], [int(number) for number in found.groups()[1:] if number]
    if not file.lower().endswith(".ipynb"):
        return Place(file, None, *numbers[:2])
    if len(numbers) < 2:
        raise UsageError(f"a place in a notebook needs its cell: {file}:CELL:LINE")
    return Place(file, *numbers[:3])
