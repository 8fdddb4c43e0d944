"""`symverify lsp` and `symverify mcp`. Each has an extra and a package of its own name."""

from __future__ import annotations

from argparse import Namespace
from importlib import import_module
from importlib.util import find_spec

from symverify.cli.output import UsageError
from symverify.cli.session import checker_for

_LIBRARIES = {"lsp": "pygls", "mcp": "mcp"}


def run(arguments: Namespace) -> int:
    name = arguments.command
    if find_spec(_LIBRARIES[name]) is None:
        raise UsageError(f"this server needs the {name} extra: in a clone, run pip install '.[{name}]'")
    with checker_for(arguments) as checker:
        checker.warm_up()
        import_module(f"symverify.{name}.server").serve(checker, arguments.config)
    return 0
