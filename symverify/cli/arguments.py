"""The command line's grammar."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence

from symverify.core.limits import STEP_SECONDS
from symverify.version import __version__

FORMATS = ("text", "concise", "github", "json", "jsonl", "html")

_LONGEST_SECONDS = 86_400
_ARTICLE_POINTS = 345
_COMMANDS = {
    "check": "check every step of scripts and documents",
    "explain": "show how one step was read, what was tried, and the evidence",
    "latex": "write the checked steps as LaTeX or Markdown",
    "init": "write an example script and document to start from",
    "lsp": "run the language server on standard input and output",
    "mcp": "serve an AI assistant over the Model Context Protocol, on standard input and output",
}
_EXIT_STATUS = (
    "Exit status: 0 if no step is refuted, 1 if one is, "
    "2 if the call is wrong or a file could not be opened, run or written."
)


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symverify",
        description="Check mathematical derivations step by step, in SymPy, LaTeX, Markdown and notebooks.",
    )
    parser.add_argument("--version", action="version", version=f"symverify {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {
        name: subparsers.add_parser(
            name, help=job, description=f"{job[0].upper()}{job[1:]}.", allow_abbrev=False
        )
        for name, job in _COMMANDS.items()
    }
    _check(commands["check"])
    _latex(commands["latex"])
    commands["explain"].add_argument("place", metavar="FILE:LINE", help="in a notebook, FILE:CELL:LINE")
    commands["init"].add_argument("folder", nargs="?", default=".", help="where to write (default: here)")
    # Editors pass this to every language server that they start over standard streams.
    commands["lsp"].add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    for name in ("check", "latex", "explain", "lsp", "mcp"):
        _running(commands[name])

    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in commands:
        # Only a parser without subcommands takes options between paths.
        return commands[words[0]].parse_intermixed_args(words[1:], argparse.Namespace(command=words[0]))
    return parser.parse_args(words)


def _check(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXIT_STATUS
    _files(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("-v", "--verbose", action="store_true", help="show every step, and why it holds")
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    group = parser.add_argument_group("only new findings")
    group.add_argument(
        "--changed-since",
        metavar="REF",
        help="list only the steps that differ from this git revision, in themselves or in their context",
    )
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--baseline", metavar="FILE", help="hide the findings that this file records")
    choice.add_argument("--no-baseline", action="store_true", help="ignore the baseline of symverify.toml")
    choice.add_argument("--write-baseline", metavar="FILE", help="record the findings in this file")


def _latex(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXIT_STATUS
    _files(parser)
    parser.add_argument(
        "--format",
        choices=("latex", "markdown"),
        help="default: markdown if -o names such a file, else latex",
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="only the derivation or heading of this name; repeatable",
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit with 1 if the -o file is out of date"
    )
    parser.add_argument(
        "--standalone", action="store_true", help=r"a whole document, not a fragment to \input"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="say under each step why it holds")
    parser.add_argument(
        "--line-width",
        type=_whole_number(150, 1000),
        default=_ARTICLE_POINTS,
        metavar="POINTS",
        help=f"break formulas for text of this width (default: {_ARTICLE_POINTS}, as in the article class)",
    )


def _files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a document, a .py script, a source archive, a folder, or - for standard input; "
        "FILE:FIRST-LAST lists only the steps on those lines",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write to this file")
    parser.add_argument("--force", action="store_true", help="replace a file that symverify did not write")
    parser.add_argument(
        "--fail-on",
        choices=("refuted", "suspect", "unknown"),
        help="exit with 1 if a step has this verdict or a worse one (default: refuted)",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="as --fail-on unknown, and also if no step is found or part of a document is not read",
    )
    group = parser.add_argument_group("what is read")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--scripts",
        action="store_const",
        const=True,
        help="run a folder's scripts even if it holds documents",
    )
    choice.add_argument(
        "--documents-only", dest="scripts", action="store_const", const=False, help="run no Python script"
    )
    group.add_argument("--force-exclude", action="store_true", help="apply `exclude` to named files too")
    group.add_argument(
        "--stdin-filename", metavar="NAME", help="read standard input as if it were saved in this file"
    )


def _running(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument("--config", metavar="FILE", help="use this file in place of every symverify.toml")
    group.add_argument(
        "-j",
        "--jobs",
        type=_whole_number(1, 1024),
        metavar="N",
        help="worker processes (default: one a core)",
    )
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    group.add_argument(
        "--time-limit",
        type=_seconds,
        default=STEP_SECONDS,
        metavar="SECONDS",
        help=f"give up on one step after this much CPU time (default: {STEP_SECONDS:g})",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="send the steps to this Dask scheduler")


def _whole_number(least: int, most: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {most}, not {text!r}")
        return int(text)

    return whole_number


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _LONGEST_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected seconds above 0 and up to {_LONGEST_SECONDS}, not {text!r}")
