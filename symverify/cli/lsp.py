"""`symverify lsp`."""

from __future__ import annotations

import importlib.util
from argparse import Namespace

from symverify.cli.output import UsageError
from symverify.cli.session import checker_for


def run(arguments: Namespace) -> int:
    if importlib.util.find_spec("pygls") is None:
        raise UsageError("the language server needs the lsp extra: in a clone, run pip install '.[lsp]'")
    from symverify.lsp.server import serve

    with checker_for(arguments) as checker:
        serve(checker)
    return 0
