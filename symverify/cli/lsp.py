"""`symverify lsp`."""

from __future__ import annotations

from argparse import Namespace

from symverify.cli.session import checker_for, require_extra


def run(arguments: Namespace) -> int:
    require_extra("lsp", "pygls", "the language server")
    with checker_for(arguments) as checker:
        checker.warm_up()
        from symverify.lsp.server import serve

        serve(checker, arguments.config)
    return 0
