"""`symverify latex`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from symverify.check.run.selection import Wanted, among
from symverify.cli.output import UsageError, complain, is_file
from symverify.cli.session import Run, checker_for
from symverify.core.step import Source
from symverify.core.verdict import grouped
from symverify.report.export import Layout, export
from symverify.report.tally import Event, Tally

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
_MOST_TITLES_SHOWN = 12


def run(arguments: Namespace) -> int:
    output = arguments.output
    if arguments.check and not is_file(output):
        raise UsageError("--check compares with a file: name it with -o")
    is_markdown = (output or "").lower().endswith(_MARKDOWN_SUFFIXES)
    format: Any = arguments.format or ("markdown" if is_markdown else "latex")
    layout = Layout(arguments.standalone, arguments.verbose, arguments.line_width, format=format)
    tally, is_stale = Tally(), False
    with checker_for(arguments) as checker:
        this = Run(checker, arguments)
        events = _only(this, arguments.only) if arguments.only else this.events()
        pieces = export(grouped(tally.follow(this.counted(events, ("fatal", "error")))), layout)
        if arguments.check:
            is_stale = "".join(pieces) != _content(output)
        else:
            this.write(pieces)
    if output:
        complain(tally.coverage())
    if is_stale and this.status.read_a_file:
        complain(f"{output} is out of date: run the same command without --check.")
    return max(this.status.code(), int(is_stale))


def _only(this: Run, names: Sequence[str]) -> Iterator[Event]:
    """The events of the passages with these titles. A name that none has is an error."""
    titles: dict[str, str] = {}

    def select(source: Source) -> Wanted:
        titles.update((_plain(passage.title), passage.title) for passage in source.passages if passage.title)
        kept = (passage for passage in source.passages if _plain(passage.title) in map(_plain, names))
        return among([*(step for passage in kept for step in passage.steps), *source.problems])

    this.narrow(select)
    yield from this.events()
    missing = [name for name in names if _plain(name) not in titles]
    if missing and this.status.code() != 2:
        raise UsageError(f"--only: no derivation or heading is named {missing[0]}{_listed(titles.values())}")


def _plain(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())


def _listed(titles: Iterable[str]) -> str:
    shown = list(titles)
    more = ", ..." if len(shown) > _MOST_TITLES_SHOWN else ""
    return f"; there are {', '.join(shown[:_MOST_TITLES_SHOWN])}{more}" if shown else ""


def _content(file: str) -> str | None:
    """With plain line ends, whichever a checkout gave it."""
    try:
        return Path(file).read_text("utf-8", "replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error
