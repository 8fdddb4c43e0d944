"""The `symverify` command. Each subcommand is imported only when called, to keep start-up short."""

from __future__ import annotations

import gc
import importlib
import os
from collections.abc import Sequence

from symverify.cli.arguments import parse
from symverify.cli.output import UsageError, complain, prepare_streams
from symverify.core.limits import GC_THRESHOLDS

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        arguments = parse(argv)
        module = "serve" if arguments.command in ("lsp", "mcp") else arguments.command
        status: int = importlib.import_module(f"symverify.cli.{module}").run(arguments)
    except UsageError as error:
        complain(f"symverify: error: {error}")
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    return status


def program() -> int:
    """`main`, in a process that does nothing else."""
    gc.set_threshold(*GC_THRESHOLDS)
    # Starting the threads of a BLAS costs more than our small arrays could gain from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = main()
    gc.freeze()  # So that Python does not search everything for cycles as it exits.
    return status
